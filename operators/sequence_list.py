"""The list of clips on an armature, from which its sequence is built."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, Object, PropertyGroup

from ..algorithms.motion.errors import UserError
from ..scene import layout, records
from ..workflows import results, sequences
from ..workflows.job import Job
from .options import panel_settings
from .running import attempt

OVERRIDABLE: Any = {"LIBRARY_OVERRIDABLE"}
ENDLESS = 1e6  # seconds, where a trim has no end
SETTLING = 0.4  # seconds


def list_of(armature: Object) -> Any:
    return getattr(armature, "smooth_segment")  # noqa: B009


def entries(armature: Object) -> "list[sequences.Entry]":
    if list_of(armature).version > records.VERSION:
        raise UserError("The sequence was saved by a newer Smooth & Segment: update the add-on")
    found = []
    for number, row in enumerate(list_of(armature).clips, 1):
        if not row.action:
            raise UserError(
                f"Clip {number} of the sequence has no action: choose one, or remove it"
            )
        blend = row.blend if row.use_blend else None
        trim = (row.trim[0], row.trim[1]) if row.use_trim else None
        found.append(sequences.Entry(row.action.name, row.repeats, blend, trim, row.label))
    return found


def store(armature: Object, new: "Sequence[sequences.Entry]") -> None:
    listed = list_of(armature)
    listed.version, listed.is_filling = records.VERSION, True
    listed.clips.clear()
    for number, entry in enumerate(new):
        row = listed.clips.add()
        row.name = str(number)  # a library override tells its rows apart by name
        row.action, row.repeats = bpy.data.actions[entry.name], entry.repeats
        row.use_blend, row.use_trim = entry.blend is not None, entry.trim is not None
        if entry.blend is not None:
            row.blend = entry.blend
        if entry.trim:
            row.trim = (entry.trim[0], min(entry.trim[1], ENDLESS))
        row.label = entry.label
    listed.index, listed.is_filling = max(min(listed.index, len(new) - 1), 0), False


def build(
    armature: Object, new: "Sequence[sequences.Entry]", partners: Sequence[Object]
) -> "Job[sequences.Sequenced]":
    """The sequence starts where our strips now do."""
    strips = layout.clip_strips(armature)
    return sequences.sequence(armature, new, strips[0].frame_start if strips else None, partners)


def _build_as_listed(armature: Object) -> "sequences.Sequenced":
    partners = results.ready_partners() if panel_settings(bpy.context).selected else []
    outcome = build(armature, entries(armature), partners).run()
    for partner, own in zip(partners, outcome.entries[1:], strict=True):
        store(partner, own)
    return outcome


def _rebuild(row: Any, context: Context) -> None:
    armature = row.id_data
    if list_of(armature).is_filling:
        return
    if bpy.app.background:
        attempt(lambda: _build_as_listed(armature))
        return
    # A dragged slider changes many times a second, so the layout waits until it rests.
    cancel_rebuild()
    bpy.app.timers.register(_rebuild_active, first_interval=SETTLING)


def _rebuild_active() -> None:
    attempt(lambda: _build_as_listed(results.ready_armature()))
    bpy.ops.ed.undo_push(message="Build Sequence")


def cancel_rebuild() -> None:
    if bpy.app.timers.is_registered(_rebuild_active):
        bpy.app.timers.unregister(_rebuild_active)


def _change_action(row: Any, context: Context) -> None:
    listed = list_of(row.id_data)
    if not listed.is_filling:
        listed.is_filling = True
        row.use_trim, row.label, listed.is_filling = False, "", False
        _rebuild(row, context)


SHARED: dict[str, Any] = {"update": _rebuild, "override": OVERRIDABLE, "options": set()}


class SequenceClip(PropertyGroup):
    action: PointerProperty(
        name="Clip",
        description="The action to play",
        type=Action,
        **SHARED | {"update": _change_action},
    )
    label: StringProperty(override=OVERRIDABLE)
    repeats: IntProperty(
        name="Repeats",
        description="How many times it plays",
        default=1,
        min=1,
        max=1000,
        soft_max=20,
        **SHARED,
    )
    use_blend: BoolProperty(
        name="Set Blend", description="Set the time of the join into this clip yourself", **SHARED
    )
    blend: FloatProperty(
        name="Blend",
        description="The time of the join into this clip",
        default=0.4,
        min=0,
        soft_max=2,
        unit="TIME_ABSOLUTE",
        **SHARED,
    )
    use_trim: BoolProperty(name="Trim", description="Use only a part of the action", **SHARED)
    trim: FloatVectorProperty(
        name="Part",
        description="Where the part starts and ends, from the action's first key",
        size=2,
        default=(0, 10),
        min=0,
        unit="TIME_ABSOLUTE",
        **SHARED,
    )


class SequenceList(PropertyGroup):
    version: IntProperty(override=OVERRIDABLE)
    clips: CollectionProperty(type=SequenceClip, override=OVERRIDABLE | {"USE_INSERTION"})
    index: IntProperty(name="Clip", description="The chosen clip", override=OVERRIDABLE)
    is_filling: BoolProperty(override=OVERRIDABLE)  # holds back the rebuild that each change starts
