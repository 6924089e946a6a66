"""The Metropolis–Hastings rule."""

from typing import Any

import numpy as np


def log_acceptance(log_there: Any, log_here: Any, log_hastings: Any) -> Any:
    """The log of the chance of accepting a move, for numbers or arrays.

    `log_hastings` is log q(there → here) − log q(here → there), for the proposal q. Without it
    the rule is right only for a symmetric proposal.
    """
    return np.minimum(0.0, log_there - log_here + log_hastings)
