"""The one owner of what is kept in memory between calls. Anything in here can be made again."""

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


class Until(IntEnum):
    """How long a cache may live. Each of these events also ends the ones before it."""

    EDIT = 1  # it refers to Blender's data, and goes when keys or bones change, and at an undo
    LOAD = 2  # it goes when another file is opened
    EXIT = 3  # it is found by its content, and goes when the add-on is switched off


_clearers: list[tuple[Until, Callable[[], None]]] = []


def table(until: Until) -> dict[Any, Any]:
    """A dictionary whose user keeps it small."""
    entries: dict[Any, Any] = {}
    _clearers.append((until, entries.clear))
    return entries


def recent(until: Until, count: int) -> Callable[[F], F]:
    """A decorator that keeps the results of a function's last calls."""

    def cached(function: F) -> F:
        wrapped = lru_cache(count)(function)
        _clearers.append((until, wrapped.cache_clear))
        return cast(F, wrapped)

    return cached


def forget(event: Until = Until.EXIT) -> None:
    for until, clear in _clearers:
        if until <= event:
            clear()
