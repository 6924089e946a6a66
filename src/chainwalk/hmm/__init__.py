"""Hidden Markov models: a walker on a chain, seen only through noisy observations.

The functions take `log_emissions`: for each time, the log-likelihood of what was observed, in each
state. That is a T × n table, or anything that yields its rows in turn. A row may also be None
(nothing was observed), a set (the walker was in one of these states), a mapping from states to
log-likelihoods (−inf elsewhere), or a function of the state. `start` is the distribution at the
first observation; None is uniform. Each step costs in proportion to the arcs.
"""

from chainwalk.hmm.decoding import Path, viterbi
from chainwalk.hmm.emissions import Categorical, Gaussian, Poisson
from chainwalk.hmm.inference import (
    OnlineFilter,
    Posterior,
    filter,
    log_likelihood,
    predict,
    smooth,
)
from chainwalk.hmm.model import Model
from chainwalk.hmm.particles import ParticlePosterior, particle_filter
from chainwalk.hmm.sampling import sample_paths
from chainwalk.hmm.training import Learnt, baum_welch, fit_labelled

__all__ = [
    "Categorical",
    "Gaussian",
    "Learnt",
    "Model",
    "OnlineFilter",
    "ParticlePosterior",
    "Path",
    "Poisson",
    "Posterior",
    "baum_welch",
    "filter",
    "fit_labelled",
    "log_likelihood",
    "particle_filter",
    "predict",
    "sample_paths",
    "smooth",
    "viterbi",
]
