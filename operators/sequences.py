"""Building and changing a sequence of clips."""

import re
from typing import Any

import bpy
from bpy.props import CollectionProperty, EnumProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ..algorithms.motion.errors import UserError
from ..scene import armatures, layout
from ..workflows import results, segments, sequences
from ..workflows.job import Job, Outcome
from .options import with_options
from .performers import SELECTED, CastTool
from .running import Dialog
from .sequence_list import build, entries, list_of, store

ARGUMENT: Any = {"HIDDEN", "SKIP_SAVE"}


class ClipName(PropertyGroup):
    """Has only the name that every property group has."""


class SequenceTool(CastTool):
    """The list changes only once the layout has been built from it."""

    @classmethod
    def check_ready(cls) -> None:
        armatures.editable_armature()

    def finished(self, context: Context, outcome: "sequences.Sequenced") -> None:
        for armature, own in zip(
            [armatures.active_armature(), *self.partners()], outcome.entries, strict=True
        ):
            store(armature, own)


@with_options(SELECTED)
class Sequence(SequenceTool):
    """Lay the clips out one after another in the NLA, aligned on the ground and blended"""

    bl_idname = "smooth_segment.sequence"
    bl_label = "Build Sequence"

    clips: CollectionProperty(type=ClipName, options=ARGUMENT)
    repeats: StringProperty(description='How often each clip plays, as "2 1 3"', options=ARGUMENT)
    blends: StringProperty(
        description='Seconds for the join into each clip, as "auto 0.5 auto"', options=ARGUMENT
    )

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        if not self.clips:
            return build(armature, entries(armature), self.partners())
        return sequences.sequence(armature, self._given(), None, self.partners())

    def _given(self) -> "list[sequences.Entry]":
        repeats = _numbers(self.repeats, "repeats", len(self.clips), 1)
        blends = _numbers(self.blends, "blends", len(self.clips), -1)
        if not all(count >= 1 and count == int(count) for count in repeats):
            raise UserError("Each of the repeats must be a whole number, at least 1")
        return [
            sequences.Entry(clip.name, int(count), blend if blend >= 0 else None)
            for clip, count, blend in zip(self.clips, repeats, blends, strict=True)
        ]


def _numbers(text: str, name: str, count: int, default: float) -> list[float]:
    words = text.split() or ["auto"] * count
    if len(words) != count or not all(re.fullmatch(r"auto|\d+\.?\d*", word) for word in words):
        raise UserError(
            f'"{name}" needs one number for each of the {count} clips, with spaces between'
        )
    return [default if word == "auto" else float(word) for word in words]


@with_options(SELECTED)
class FillSequence(SequenceTool):
    """Replace the list with the take's behaviours, ready to be reordered"""

    bl_idname = "smooth_segment.fill_sequence"
    bl_label = "Fill from Segments"

    @classmethod
    def check_ready(cls) -> None:
        segments.segmented(armatures.editable_armature())

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        return build(armature, sequences.entries_of_segments(armature), self.partners())


@with_options(SELECTED)
class AddClip(SequenceTool, Dialog):
    """Add an action to the end of the sequence"""

    bl_idname = "smooth_segment.add_clip"
    bl_label = "Add Clip"

    clip: StringProperty(name="Clip", description="The action to add")

    def draw(self, context: Context) -> None:
        self.layout.prop_search(self, "clip", bpy.data, "actions")

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        return build(armature, [*entries(armature), sequences.Entry(self.clip)], self.partners())


class ListTool(SequenceTool):
    @classmethod
    def check_ready(cls) -> None:
        listed = list_of(armatures.editable_armature())
        if not 0 <= listed.index < len(listed.clips):
            raise UserError("No clip is chosen: add one, or fill the list from the segments")


@with_options(SELECTED)
class RemoveClip(ListTool):
    """Take the chosen clip out of the sequence"""

    bl_idname = "smooth_segment.remove_clip"
    bl_label = "Remove Clip"

    def work(self, context: Context) -> Job[Outcome] | Outcome:
        armature = results.ready_armature()
        listed = list_of(armature)
        if all(row.action for row in listed.clips) and len(listed.clips) > 1:
            kept = entries(armature)
            del kept[listed.index]
            return build(armature, kept, self.partners())
        # Rows whose actions were deleted must be removable one by one.
        listed.clips.remove(listed.index)
        listed.index = max(listed.index - 1, 0)
        if not listed.clips:
            layout.mute(armature)
        elif all(row.action for row in listed.clips):
            return build(armature, entries(armature), self.partners()).run()
        return Outcome("Removed the clip")

    def finished(self, context: Context, outcome: Any) -> None:
        if isinstance(outcome, sequences.Sequenced):
            super().finished(context, outcome)


@with_options(SELECTED)
class MoveClip(ListTool):
    """Move the chosen clip one place in the sequence"""

    bl_idname = "smooth_segment.move_clip"
    bl_label = "Move Clip"

    direction: EnumProperty(
        name="Direction",
        description="Which way it moves",
        items=[("UP", "Earlier", ""), ("DOWN", "Later", "")],
    )

    def _target(self) -> int:
        listed = list_of(armatures.active_armature())
        return (listed.index + (1 if self.direction == "DOWN" else -1)) % len(listed.clips)

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        order = entries(armature)
        order.insert(self._target(), order.pop(list_of(armature).index))
        return build(armature, order, self.partners())

    def finished(self, context: Context, outcome: "sequences.Sequenced") -> None:
        list_of(armatures.active_armature()).index = self._target()
        super().finished(context, outcome)


@with_options(SELECTED)
class Realign(SequenceTool):
    """Mend the roots and blends after strips were moved, trimmed or deleted in the NLA"""

    bl_idname = "smooth_segment.realign"
    bl_label = "Realign"

    @classmethod
    def check_ready(cls) -> None:
        if not layout.our_tracks(armatures.editable_armature()):
            raise UserError("There are no Smooth & Segment tracks: build a sequence first")

    def work(self, context: Context) -> Job[Outcome]:
        return sequences.realign(results.ready_armature(), self.partners())


CLASSES = (ClipName, Sequence, FillSequence, AddClip, RemoveClip, MoveClip, Realign)
