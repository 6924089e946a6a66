"""Ranking experiments on any graph. Each gives a tidy table and a few sentences of findings."""

from chainwalk.experiments.best_links import best_links
from chainwalk.experiments.comparison import compare
from chainwalk.experiments.convergence import convergence
from chainwalk.experiments.crawl_budget import crawl_budget
from chainwalk.experiments.damping import damping_sweep
from chainwalk.experiments.outcome import Experiment
from chainwalk.experiments.traps import traps
from chainwalk.experiments.what_if import what_if

__all__ = [
    "Experiment",
    "best_links",
    "compare",
    "convergence",
    "crawl_budget",
    "damping_sweep",
    "traps",
    "what_if",
]
