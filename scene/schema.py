"""The format of everything that the add-on stores in a .blend, and the upgrades of older formats.

Each stored key is spelled here, so renaming a field of a class cannot change a file unnoticed.
To change a format, raise `VERSION` and add the function that upgrades the one before.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..algorithms.editing.following import Traced
from ..algorithms.feet.contacts import Contacts
from ..algorithms.formats.bvh.exporting import Header
from ..algorithms.formats.bvh.model import Joint
from ..algorithms.formats.bvh.standing import FileSpace
from ..algorithms.motion.model import Skeleton
from ..algorithms.numerics.arrays import Array
from ..algorithms.segmentation.model import Behaviour, Segmentation
from ..algorithms.smoothing.repairs import Repair
from .rig import BoneSetup, Rig

VERSION = 2


@dataclass(frozen=True)
class Codec:
    """Between a value and what JSON can hold."""

    dump: Callable[[Any], Any]
    load: Callable[[Any], Any]


def _tuples(stored: Any) -> Any:
    if isinstance(stored, dict):
        return {key: _tuples(item) for key, item in stored.items()}
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored


PLAIN = Codec(lambda value: value, _tuples)  # numbers and texts, in tuples and dictionaries
ARRAY = Codec(np.ndarray.tolist, np.array)


def _optional(codec: Codec) -> Codec:
    return Codec(
        lambda value: None if value is None else codec.dump(value),
        lambda stored: None if stored is None else codec.load(stored),
    )


def _many(codec: Codec) -> Codec:
    return Codec(
        lambda values: [codec.dump(each) for each in values],
        lambda stored: tuple(map(codec.load, stored)),
    )


def _by_name(codec: Codec) -> Codec:
    return Codec(
        lambda values: {name: codec.dump(each) for name, each in values.items()},
        lambda stored: {name: codec.load(each) for name, each in stored.items()},
    )


def _struct(make: Callable[..., Any], plain: str, **others: Codec) -> Codec:
    """`plain` lists the keys that need no codec of their own."""
    codecs = dict.fromkeys(plain.split(), PLAIN) | others
    return Codec(
        lambda value: {key: codec.dump(getattr(value, key)) for key, codec in codecs.items()},
        lambda stored: make(**{key: codec.load(stored[key]) for key, codec in codecs.items()}),
    )


@dataclass(frozen=True)
class Seat:
    """One performer's part in what a job has made of several."""

    token: str  # the same for all of them
    performer: str  # the armature's name at that time
    cast: tuple[str, ...]  # everyone's, the leading one first


@dataclass(frozen=True)
class Entry:
    """One step of a stack."""

    step: str
    settings: Mapping[str, Any]  # by the names of the step's options
    enabled: bool = True
    seat: Seat | None = None  # if it ran on several performers


@dataclass(frozen=True)
class LastJob:
    """What the last button added to a stack, which pressing it again replaces."""

    first: int  # the index of its first entry
    is_main: bool = False  # it was the main job


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a result is made from its origin, the take at the bottom of its stack."""

    entries: tuple[Entry, ...]
    last_job: LastJob
    name_parts: tuple[str, ...]  # a stem, and suffixes
    fps: float  # frames in a second of the origin
    basis: str  # tells whether the origin and the bones' roles are still as they were
    times: Array  # (2, corners): seconds of the result, and the origin's that they show
    mirrored: bool
    traced: Traced


@dataclass(frozen=True)
class Seal:
    """An action as we left it."""

    name: str
    keys: str  # a digest of all that decides what it plays
    trimmings: str  # and of the rest that an animator can change


@dataclass(frozen=True, eq=False)
class Clock:
    """Ties a layer's frames to the take at the bottom of the stack."""

    frames: Array
    times: Array  # that take's second at each
    mirrored: bool


@dataclass(frozen=True)
class Grip:
    """What a handle holds, and when."""

    part: str
    first: int  # frame
    last: int
    falloff: float  # seconds on each side
    pinned_at: int | None = None  # the sample whose pose it keeps


@dataclass(frozen=True)
class Smoothing:
    """All that version 1 kept of how a smoothing result was made."""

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


_SKELETON = _struct(
    Skeleton, "names parents", rest_rotations=ARRAY, rest_offsets=ARRAY, tips=ARRAY, placement=ARRAY
)
_BONE_SETUP = _struct(
    BoneSetup,
    "mode rotation translation scale connected local_location inherits_rotation inherits_scale",
)
RIG = _struct(Rig, "", skeleton=_SKELETON, bones=_many(_BONE_SETUP), delta=_BONE_SETUP)
_BEHAVIOUR = _struct(Behaviour, "label cut transition cycles corrected")
SEGMENTATION = _struct(Segmentation, "duration", behaviours=_many(_BEHAVIOUR))
CONTACTS = _struct(Contacts, "spans")
REPAIRS = _many(_struct(Repair, "bone start end kind"))
_TRACED = _struct(
    Traced, "duration known", segmentation=_optional(SEGMENTATION), contacts=_optional(CONTACTS)
)
SEAT = _struct(Seat, "token performer cast")
RECIPE = _struct(
    Recipe,
    "name_parts fps basis mirrored",
    last_job=_struct(LastJob, "first is_main"),
    entries=_many(_struct(Entry, "step settings enabled", seat=_optional(SEAT))),
    times=ARRAY,
    traced=_TRACED,
)
SEAL = _struct(Seal, "name keys trimmings")
CLOCK = _struct(Clock, "mirrored", frames=ARRAY, times=ARRAY)
GRIP = _struct(Grip, "part first last falloff pinned_at")
SMOOTHING = _struct(Smoothing, "bones span steps")
PLACEMENT = _struct(Placement, "shown origin trim blend")
MARKER_VIEW = _struct(MarkerView, "first fps slot keyed_from")
BVH_HEADER = _struct(
    Header,
    "bones",
    joints=_many(_struct(Joint, "name parent offset channels end_site adds_offset hides_offset")),
    space=_struct(FileSpace, "unit up"),
)

# The larger tools are imported on first use, and then bring their classes here.


def crowd_plan(plan: type) -> Codec:
    return _struct(plan, "seed dimensions", times=ARRAY, distances=ARRAY)


def crowd_network(network: type) -> Codec:
    return _struct(network, "curve", weights=ARRAY)


def coverage(whole: type, survey: type, step: type) -> Codec:
    steps = _many(_struct(step, "string keys speed turning acceleration"))
    clips = _many(_struct(survey, "name dropped merged split", steps=steps))
    return _struct(whole, "gaits speeds missing", clips=clips)


def marker_attachments(attachment: type, place: type) -> Codec:
    return _by_name(_struct(attachment, "is_chosen", place=_struct(place, "bone offset")))


def marker_report(report: type, fit: type, mixup: type) -> Codec:
    fits = _many(_struct(fit, "marker bone residual worst worst_at seen"))
    swaps = _many(_struct(mixup, "markers start end"))
    return _struct(report, "scale unmarked outside", fits=fits, swaps=swaps)


def _from_version_1(field: str, stored: Any) -> Any:
    """It did not note corrections. A name that we do not give is one; of the rest nobody knows."""
    if field == "segmentation":
        for behaviour in stored["behaviours"]:
            is_ours = re.fullmatch(
                r"[A-Z]{1,2}|(Idle|Jump|Run|Turn|Walk)( \d+)?", behaviour["label"]
            )
            behaviour["corrected"] = None if is_ours else True
    return stored


_UPGRADES = {1: _from_version_1}


def upgraded(field: str, stored: Any, version: int) -> Any:
    """What an older version stored in a field, as this one would have."""
    for older in range(version, VERSION):
        stored = _UPGRADES[older](field, stored)
    return stored
