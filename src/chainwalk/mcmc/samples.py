"""Draws from a sampler, with their errors and the checks that they can be trusted."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from chainwalk.core.arrays import Floats
from chainwalk.core.errors import InputError, MixingWarning
from chainwalk.core.results import Average, t_quantile
from chainwalk.core.weights import as_floats
from chainwalk.core.wording import counted

_MOST_R_HAT = 1.05
_DRAWS_FOR_R_HAT = 20_000
_FEWEST_STEPS = 8


def warn_of_no_spread() -> None:
    message = "every draw gave the same value, so the error of 0 misses any rare event; take more"
    warnings.warn(message, MixingWarning, stacklevel=3)


@dataclass(frozen=True, eq=False, repr=False)
class Samples:
    """Draws of shape (walkers, steps, dim). Each statistic has one entry for each dimension.

    Attributes
    ----------
    acceptance_rate, step_size
        After the warm-up; None where the sampler has no such thing.
    """

    samples: Floats
    acceptance_rate: float | None = None
    step_size: float | None = None
    are_independent: bool = False

    @property
    def mean(self) -> Floats:
        """The mean over all walkers and steps."""
        return np.asarray(self.samples.mean(axis=(0, 1)))

    @cached_property
    def ess(self) -> Floats:
        """The effective sample size: how many independent draws would give as good a mean."""
        walkers, steps, dim = self.samples.shape
        if self.are_independent:
            return np.full(dim, float(walkers * steps))
        # The estimator would give a stuck walker its full number of steps.
        return np.where(self._moves, self._diagnose("ess", self.samples, "mean"), 1.0)

    @cached_property
    def r_hat(self) -> Floats:
        """Near 1 if the halves of all the walks agree. Long runs are thinned for it."""
        walkers, steps, _ = self.samples.shape
        thinning = max(1, min(walkers * steps // _DRAWS_FOR_R_HAT, steps // 200))
        return self._diagnose("rhat", self.samples[:, ::thinning], "rank")

    @property
    def stderr(self) -> Floats:
        """The standard error of the mean, allowing for autocorrelation."""
        return np.asarray(self.samples.std(axis=(0, 1)) / np.sqrt(self.ess))

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper ends of the confidence interval of the mean."""
        margin = [t_quantile(level, max(size - 1, 1)) for size in self.ess] * self.stderr
        return self.mean - margin, self.mean + margin

    def average(self, g: Callable[[Floats], Any], *, vectorized: bool = False) -> Average:
        """The mean of g(x). If `vectorized`, g gets all draws at once, with shape (n, dim)."""
        draws = self.samples.reshape(-1, self.samples.shape[-1])
        values = as_floats(g(draws) if vectorized else [g(draw) for draw in draws], "g")
        if values.size != len(draws):
            raise InputError("g must give one number for each draw")
        if np.ptp(values) == 0:
            warn_of_no_spread()
        of_g = Samples(
            values.reshape(*self.samples.shape[:2], 1), are_independent=self.are_independent
        )
        return Average(float(of_g.mean[0]), float(of_g.stderr[0]), max(float(of_g.ess[0]) - 1, 1))

    def warn_if_untrustworthy(self) -> None:
        """Raise a `MixingWarning` if a walker is stuck, or the walkers disagree."""
        if self.samples.shape[1] < _FEWEST_STEPS:
            fault = "the run is too short to be checked"
        elif stuck := int((np.ptp(self.samples, axis=1) == 0).all(axis=1).sum()):
            fault = f"{counted(stuck, 'walker')} got stuck and never moved"
        elif (self.r_hat > _MOST_R_HAT).any():
            fault = f"the walkers disagree (R-hat is {np.nanmax(self.r_hat):.2f})"
        else:
            return
        message = f"{fault}, so the means and their errors cannot be trusted; take more steps"
        warnings.warn(f"{message}, or change the step size", MixingWarning, stacklevel=3)

    @property
    def _moves(self) -> Any:
        return np.ptp(self.samples, axis=1).any(axis=0)

    @staticmethod
    def _diagnose(name: str, draws: Floats, method: str) -> Floats:
        from arviz_stats.base import array_stats

        if draws.shape[1] < _FEWEST_STEPS:
            return np.full(draws.shape[2], np.nan)
        if len(draws) == 1:  # The diagnostics compare walkers, so let the halves be two.
            draws = draws[0, : draws.shape[1] // 2 * 2].reshape(2, -1, draws.shape[2])
        scale = draws.std(axis=(0, 1))  # They take a tiny spread for none.
        standard = (draws - draws.mean(axis=(0, 1))) / np.where(scale > 0, scale, 1)
        with np.errstate(all="ignore"):
            return np.asarray(
                getattr(array_stats, name)(standard.transpose(2, 0, 1), method=method)
            )

    def __repr__(self) -> str:
        walkers, steps, _ = self.samples.shape
        title = f"Samples: {counted(walkers, 'walker')}, {counted(steps, 'step')}"
        if self.acceptance_rate is not None:
            title += f", {self.acceptance_rate:.0%} accepted"
        rows = zip(self.mean[:10], self.stderr, self.ess, self.r_hat, strict=False)
        lines = [
            f"{mean:>12.6g}{error:>10.2g}{size:>10.0f}{r:>8.3f}" for mean, error, size, r in rows
        ]
        return "\n".join([title, f"{'mean':>12}{'stderr':>10}{'ess':>10}{'R-hat':>8}", *lines])
