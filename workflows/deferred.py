"""Workflows that are imported when first used, so that Blender does not wait for them at its start.

Their users import the module, not names from it, and quote its types in annotations.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any


class _Deferred:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self._module), name)


def deferring(package: str) -> Callable[[str], Any]:
    """The `__getattr__` of a package whose modules are deferred."""

    def module(name: str) -> Any:
        if not find_spec(f"{package}.{name}"):
            raise AttributeError(name)
        return _Deferred(f"{package}.{name}")

    return module
