"""Anderson's acceleration of a fixed-point iteration."""

from collections import deque

import numpy as np

from continuum.support.arguments import Floats


class AndersonMixing:
    """Finds the mix of the last iterates that leaves the least residual."""

    def __init__(self, memory: int) -> None:
        self._images = deque[Floats](maxlen=memory + 1)
        self._residuals = deque[Floats](maxlen=memory + 1)

    def correction(self, image: Floats, residual: Floats) -> Floats:
        """Return what to take off the newest iterate, given how it differs from the one before."""
        self._images.append(image.flatten())
        self._residuals.append(residual.flatten())
        if len(self._images) < 2 or not np.isfinite(residual).all():
            return np.zeros_like(image)
        images, residuals = (np.diff(np.array(x), axis=0) for x in (self._images, self._residuals))
        weights = np.linalg.lstsq(residuals.T, self._residuals[-1], rcond=1e-10)[0]
        return np.asarray(weights @ images).reshape(image.shape)
