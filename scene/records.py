"""Where the add-on stores things in a .blend: JSON texts in custom properties.

An action has one group of fields for each slot; an armature and a scene have one group each.
Custom properties are saved, undone and copied with their owner, also without the add-on.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from bpy.types import ID, Action
from idprop.types import IDPropertyGroup

from ..algorithms.feet.contacts import Contacts
from ..algorithms.formats.bvh.exporting import Header
from ..algorithms.motion.errors import UserError
from ..algorithms.segmentation.model import Segmentation
from ..algorithms.smoothing.repairs import Repair
from . import caches, schema
from .rig import Rig, Values
from .schema import VERSION, Codec
from .slots import Slot

PROPERTY = "smooth_segment_data"

T = TypeVar("T")
Owner = Slot | ID


def _holder(owner: Owner) -> Any:
    return owner.action if isinstance(owner, Slot) else owner


def _group(owner: Owner, create: bool = False) -> Any:
    holder = _holder(owner)
    # Through an FBX file it comes back as one text, which is of no use.
    if not isinstance(holder.get(PROPERTY), IDPropertyGroup):
        if not create:
            return {}
        holder.pop(PROPERTY, None)
        holder[PROPERTY] = {"version": VERSION}
    stored = holder[PROPERTY]
    if _version(owner) > VERSION:
        raise UserError(f'"{holder.name}" was saved by a newer Smooth & Segment: update the add-on')
    # The first slot has no number, so what was stored on a legacy action stays with its curves.
    later = isinstance(owner, Slot) and owner.slot and owner.slot != holder.slots[0]
    key = f"slot {owner.slot.handle}" if isinstance(owner, Slot) and later else "fields"
    if create and key not in stored:
        stored[key] = {}
    return stored.get(key, {})


def _version(owner: Owner) -> int:
    return _holder(owner)[PROPERTY].get("version", VERSION)


@caches.recent(caches.Until.EXIT, 32)
def _parse(field: "Field[Any]", text: str, version: int) -> Any:
    return field.codec.load(schema.upgraded(field.name, json.loads(text), version))


@dataclass(frozen=True)
class Field(Generic[T]):
    name: str
    codec: Codec = schema.PLAIN

    def get(self, owner: Owner) -> T | None:
        text = _group(owner).get(self.name)
        return None if text is None else _parse(self, text, _version(owner))

    def set(self, owner: Owner, value: T | None) -> None:
        stored = None if value is None else self.codec.dump(value)
        text = json.dumps(stored, default=lambda number: number.tolist())  # numpy's own
        _store(owner, self.name, None if value is None else text)


@dataclass(frozen=True)
class Link:
    """Points to an action, through renames. It is empty once the action is deleted."""

    name: str
    kind: Any = Action  # or another type of Blender's data

    def get(self, owner: Owner) -> Action | None:
        found = _group(owner).get(self.name)
        return found if isinstance(found, self.kind) else None  # glTF's extras have only its name

    def set(self, owner: Owner, action: Action | None) -> None:
        _store(owner, self.name, action)


def _store(owner: Owner, name: str, value: Any) -> None:
    if name in _group(owner):
        del _group(owner)[name]
    if value is not None:
        group = _group(owner, create=True)
        _upgrade(owner)
        group[name] = value


def _upgrade(owner: Owner) -> None:
    """Reading leaves old data as it is, since it may be linked. The first write renews it all."""
    stored, version = _holder(owner)[PROPERTY], _version(owner)
    if version < VERSION:
        for group in (group for key, group in stored.items() if key != "version"):
            for name, text in [item for item in group.items() if isinstance(item[1], str)]:
                group[name] = json.dumps(schema.upgraded(name, json.loads(text), version))
        stored["version"] = VERSION


def forget(action: Action) -> None:
    if action.get(PROPERTY) is not None:
        del action[PROPERTY]


# On an action
FPS: Field[float] = Field("fps")
RIG: Field[Rig] = Field("rig", schema.RIG)
SEAL: Field[schema.Seal] = Field("seal", schema.SEAL)
SOURCE = Link("source")  # what it was made from last, which Before shows
ORIGIN = Link("origin")  # the take at the bottom of its stack
RECIPE: Field[schema.Recipe] = Field("recipe", schema.RECIPE)
SEAT: Field[schema.Seat] = Field("seat", schema.SEAT)  # in the last job on several performers
SEGMENTATION: Field[Segmentation] = Field("segmentation", schema.SEGMENTATION)
ANALYSIS: Field[str] = Field("analysis")  # the cache key of what it was cut from
CONTACTS: Field[Contacts] = Field("contacts", schema.CONTACTS)
CONTACTS_CORRECTED: Field[bool] = Field("contacts_corrected")
REPAIRS: Field[tuple[Repair, ...]] = Field("repairs", schema.REPAIRS)
PLACEMENT: Field[schema.Placement] = Field("placement", schema.PLACEMENT)
GAME_SET: Field[tuple[str, str]] = Field("game_set")  # of its clip: the character and the take
LAYER_NAME: Field[str] = Field("layer_name")
FOLLOWS: Field[schema.Clock] = Field("follows", schema.CLOCK)  # of the layer that it is a copy of
# Each face's and prop's name, part and slot. A `Link` named "company 0" and so on has its action.
COMPANY: Field[tuple[tuple[str, str, int | None], ...]] = Field("company")
FAMILY: Field[str] = Field("family")  # of a face's or a prop's copy: the name of the first original
SMOOTHED: Field[tuple[float, ...]] = Field("smoothed")  # frames, of an object alone; none for all
IMPORTED: Field[str] = Field("imported")  # the name of the file that a face came from
# Only version 1 wrote these two.
FINGERPRINT: Field[str] = Field("fingerprint")
SMOOTHING: Field[schema.Smoothing] = Field("smoothing", schema.SMOOTHING)

# On an armature object, and BVH_HEADER on its data
ROLES: Field[Mapping[str, str]] = Field("roles")
HUMANOID: Field[Mapping[str, str]] = Field("humanoid")  # its bones, by the names of VRM
RESTING: Field[Mapping[str, Values]] = Field("resting")
AFTER = Link("after")  # the result, while its source is shown for comparison
EXPORTED: Field[tuple[str, ...]] = Field("exported")  # checksums of BVH clips
GAME_SET_LISTS: Field[tuple[str, ...]] = Field("game_set_lists")  # checksums of JSON files
BVH_HEADER: Field[Header] = Field("bvh_header", schema.BVH_HEADER)

# On what exists only while there are handles
IS_HELPER: Field[bool] = Field("helper")
GRIP: Field[schema.Grip] = Field("grip", schema.GRIP)

# On a scene
HAS_HANDLES: Field[bool] = Field("has_handles")
MARKED = Link("marked")
MARKER_VIEW: Field[schema.MarkerView] = Field("marker_view", schema.MARKER_VIEW)


def pass_on(source: Slot, result: Slot) -> None:
    """Gives a result of the same timing what is known about the performance."""
    fields: list[Field[Any]] = [SEGMENTATION, ANALYSIS, CONTACTS, CONTACTS_CORRECTED, REPAIRS]
    for field in fields:
        field.set(result, field.get(source))
