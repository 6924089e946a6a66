"""Random-walk displacements, and how the warm-up tunes their size and shape."""

import math
from contextlib import suppress

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.checks import positive_number
from chainwalk.core.errors import InputError

_RESHAPINGS = 7
_SHRINKAGE = 10  # In accepted moves a dimension: with fewer, correlations are not believed.


class Displacements:
    """Symmetric moves: `size` × a shape matrix × standard normals, or uniforms on [−1, 1]."""

    def __init__(self, kind: str, size: float | None, dim: int) -> None:
        if kind not in ("gaussian", "uniform"):
            raise InputError(
                f"displacement must be 'gaussian' or 'uniform', not {kind!r}. One that is not "
                "symmetric, such as U[0, 1], needs proposal= with its density ratio: a walker "
                "that can only move one way has no way back, so every move must be rejected"
            )
        self.size = 2.38 / dim**0.5 if size is None else positive_number("step_size", size)
        self._is_fixed = size is not None
        self._kind, self._shape = kind, np.eye(dim)
        # The most efficient rates for a Gaussian target run from 0.44 down to 0.234.
        self._goal = 0.234 + 0.206 / dim
        self._recent: list[Floats] = []
        self._reshapings = 0

    def draw(self, generator: np.random.Generator, steps: int, walkers: int) -> Floats:
        shape = steps, walkers, len(self._shape)
        if self._kind == "uniform":
            return generator.uniform(-1, 1, shape) @ (self.size * self._shape.T)
        return generator.standard_normal(shape) @ (self.size * self._shape.T)

    def tune(self, block: Floats, accepted: float, done: float) -> None:
        """Learn from a block of shape (steps, walkers, dim); `done` is the warm-up's progress."""
        if self._is_fixed:
            return
        if 0 < accepted <= 0.95:
            factor = math.exp((2.0 if done < 0.85 else 0.7) * (accepted - self._goal))
        else:  # The size may be wrong by orders of magnitude.
            factor = 4 if accepted else 0.2
        self.size = min(max(self.size * factor, 1e-150), 1e150)
        self._recent.append(block)
        if (
            self._reshapings < min(int(done * (_RESHAPINGS + 2)), _RESHAPINGS)
            and len(self._shape) > 1
        ):
            self._reshape(np.concatenate(self._recent))
            self._recent, self._reshapings = [], self._reshapings + 1

    def _reshape(self, draws: Floats) -> None:
        """Follow the covariance within each walk, so that walkers far apart do not stretch it."""
        dim = len(self._shape)
        deviations = (draws - draws.mean(axis=0)).reshape(-1, dim)
        covariance = deviations.T @ deviations / len(deviations)
        moves = np.count_nonzero(np.diff(draws[..., 0], axis=0))
        trust = moves / (moves + _SHRINKAGE * dim)
        with suppress(np.linalg.LinAlgError):
            self._shape = np.linalg.cholesky(
                trust * covariance + (1 - trust) * np.diag(covariance.diagonal())
            )
            self.size = 2.38 / dim**0.5
