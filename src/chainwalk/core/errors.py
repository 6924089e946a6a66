"""Every error says what is wrong, where, and what to do next."""


class ChainwalkError(Exception):
    """The base of every error that chainwalk raises."""


class InputError(ChainwalkError, ValueError):
    """A file, graph or argument is invalid, ambiguous or past a stated limit."""


class NotUniqueError(ChainwalkError):
    """The chain has no single meaningful stationary distribution."""


class NoLimitError(ChainwalkError):
    """The distribution oscillates for ever."""


class ConvergenceError(ChainwalkError):
    """No answer could be proven to the accuracy asked for."""


class MixingWarning(UserWarning):
    """A simulation was too short to forget where it started."""


class BudgetError(ChainwalkError):
    """An implicit chain has been asked as often as its budget allows."""


class TruncationWarning(UserWarning):
    """An exploration had to stop before it had seen every state."""
