"""Modules that are imported when first used, so that Blender does not wait for them at its start.

Their users import the module, not names from it, and quote its types in annotations.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

__all__ = ["deferring", "np"]


class _Deferred:
    def __init__(self, module: str) -> None:
        self.__name__ = module

    def __getattr__(self, name: str) -> Any:
        module = import_module(self.__name__)
        self.__dict__ = vars(module)  # from now on it is as quick as the module
        return getattr(module, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)


def deferring(package: str) -> Callable[[str], Any]:
    """The `__getattr__` of a package whose modules are deferred."""

    def module(name: str) -> Any:
        if not find_spec(f"{package}.{name}"):
            raise AttributeError(name)
        return _Deferred(f"{package}.{name}")

    return module


# For the modules that Blender loads at its start. numpy alone takes as long as all of them.
if TYPE_CHECKING:
    import numpy as np
else:
    np = _Deferred("numpy")
