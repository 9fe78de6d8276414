"""The theory of evolving networks: state the rules once, then derive and integrate."""

import lazy_loader

# The public names are those of __init__.pyi. Each loads on first use, so the command starts fast.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
