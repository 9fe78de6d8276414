"""Evidence for the theory: simulate a model, validate its predictions, check other generators."""

import lazy_loader

# The public names are those of __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
