"""What the add-on stores in a .blend: JSON texts in custom properties, under a format version.

An action has one group of fields for each slot; an armature and a scene have one group each.
Custom properties are saved, undone and copied with their owner, also without the add-on.
"""

import json
import typing
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import lru_cache
from types import UnionType
from typing import Any, Generic, TypeVar

import numpy as np
from bpy.types import ID, Action

from ..algorithms.feet.contacts import Contacts
from ..algorithms.formats.bvh.exporting import Header
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.smoothing.repairs import Repair
from .rig import Rig, Values
from .slots import Slot

PROPERTY = "smooth_segment_data"
VERSION = 1

T = TypeVar("T")
Owner = Slot | ID


def _group(owner: Owner, create: bool = False) -> Any:
    holder: Any = owner.action if isinstance(owner, Slot) else owner
    if PROPERTY not in holder:
        if not create:
            return {}
        holder[PROPERTY] = {"version": VERSION}
    stored = holder[PROPERTY]
    if stored.get("version", VERSION) > VERSION:
        raise UserError(f'"{holder.name}" was saved by a newer Smooth & Segment: update the add-on')
    # The first slot has no number, so what was stored on a legacy action stays with its curves.
    later = isinstance(owner, Slot) and owner.slot and owner.slot != holder.slots[0]
    key = f"slot {owner.slot.handle}" if isinstance(owner, Slot) and later else "fields"
    if create and key not in stored:
        stored[key] = {}
    return stored.get(key, {})


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    return value.tolist()


def _typed(kind: Any, value: Any) -> Any:
    """Rebuilds what JSON holds as the type `kind`."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if kind is Array or kind == Array:
        return np.array(value)
    if origin in (UnionType, typing.Union):
        return _typed(arguments[0], value)
    if origin is tuple:
        return tuple(_typed(arguments[0], item) for item in value)
    if origin is Mapping:
        return {key: _typed(arguments[1], item) for key, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{key: _typed(_hints(kind)[key], item) for key, item in value.items()})
    return value


_hints = lru_cache(maxsize=None)(typing.get_type_hints)


@lru_cache(maxsize=32)
def _parse(kind: Any, text: str) -> Any:
    return _typed(kind, json.loads(text))


@dataclass(frozen=True)
class Field(Generic[T]):
    name: str
    kind: Any

    def get(self, owner: Owner) -> T | None:
        text = _group(owner).get(self.name)
        return None if text is None else _parse(self.kind, text)

    def set(self, owner: Owner, value: T | None) -> None:
        _store(owner, self.name, None if value is None else json.dumps(value, default=_plain))


@dataclass(frozen=True)
class Link:
    """Points to an action, through renames. It is empty once the action is deleted."""

    name: str

    def get(self, owner: Owner) -> Action | None:
        return _group(owner).get(self.name)

    def set(self, owner: Owner, action: Action | None) -> None:
        _store(owner, self.name, action)


def _store(owner: Owner, name: str, value: Any) -> None:
    if name in _group(owner):
        del _group(owner)[name]
    if value is not None:
        _group(owner, create=True)[name] = value


def forget(action: Action) -> None:
    if action.get(PROPERTY) is not None:
        del action[PROPERTY]


@dataclass(frozen=True)
class Smoothing:
    """How a smoothing result was made, which tells whether smoothing again may replace it."""

    bones: tuple[str, ...] | None
    span: tuple[float, ...] | None
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Placement:
    """Marks an action that was made for a sequence. Times are seconds of the clip."""

    shown: tuple[float, ...]  # the strip's first and last frame
    origin: float  # the frame of the clip's second 0
    trim: tuple[float, ...] | None
    blend: float | None


@dataclass(frozen=True)
class MarkerView:
    """How the timeline's markers relate to the take that they show."""

    first: float  # the take's first frame
    fps: float
    slot: int | None  # its handle
    keyed_from: float  # the action's first key, which shows when the keys have been moved


# On an action
FPS: Field[float] = Field("fps", float)
RIG: Field[Rig] = Field("rig", Rig)
FINGERPRINT: Field[str] = Field("fingerprint", str)  # of the curves as we wrote them
SOURCE = Link("source")
SEGMENTATION: Field[Segmentation] = Field("segmentation", Segmentation)
ANALYSIS: Field[str] = Field("analysis", str)  # the cache key of what it was cut from
CONTACTS: Field[Contacts] = Field("contacts", Contacts)
REPAIRS: Field[tuple[Repair, ...]] = Field("repairs", tuple[Repair, ...])
SMOOTHING: Field[Smoothing] = Field("smoothing", Smoothing)
PLACEMENT: Field[Placement] = Field("placement", Placement)

# On an armature object, and BVH_HEADER on its data
ROLES: Field[Mapping[str, str]] = Field("roles", Mapping[str, str])
RESTING: Field[Mapping[str, Values]] = Field("resting", Mapping[str, Values])
AFTER = Link("after")  # the result, while its source is shown for comparison
EXPORTED: Field[tuple[str, ...]] = Field("exported", tuple[str, ...])  # checksums of BVH clips
BVH_HEADER: Field[Header] = Field("bvh_header", Header)

# On a scene
MARKED = Link("marked")
MARKER_VIEW: Field[MarkerView] = Field("marker_view", MarkerView)


def pass_on(source: Slot, result: Slot) -> None:
    """Gives a result of the same timing what is known about the performance."""
    for field in (SEGMENTATION, ANALYSIS, CONTACTS, REPAIRS):
        if text := _group(source).get(field.name):
            _store(result, field.name, text)
