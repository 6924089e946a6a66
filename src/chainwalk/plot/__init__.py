"""Figures, and the HTML report. Each figure takes ``ax=`` and returns it."""

import lazy_loader

from chainwalk.core.extras import import_extra

import_extra("matplotlib", "plot")
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
