"""Optional dependencies."""

from importlib import import_module
from typing import Any

from chainwalk.core.errors import ChainwalkError


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise ChainwalkError(f"this needs {module}: pip install 'chainwalk[{extra}]'") from None
