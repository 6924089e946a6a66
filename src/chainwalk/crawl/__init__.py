"""A web site as a chain. ``cw.crawl(source)`` is short for ``cw.crawl.crawl(source)``."""

import sys
from types import ModuleType
from typing import Any

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _CallablePackage(ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.crawl(*arguments, **options)


sys.modules[__name__].__class__ = _CallablePackage
