"""Blending clips by weight, and the panel's list of them."""

from typing import Any

from bpy.props import BoolProperty, CollectionProperty, IntProperty
from bpy.types import Context, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import armatures, records, sliders
from ...workflows import results
from ...workflows.editing import blending, preview
from ...workflows.job import Job, Outcome
from ..running import Tool
from ..sequences import ARGUMENT
from .settings import weight_option
from .verb_list import stored


class OnClips(Tool):
    """Needs an armature, but no current take."""

    @classmethod
    def check_ready(cls) -> None:
        armatures.editable_armature()


class ListEdit(OnClips):
    bl_options = {"UNDO"}

    def finished(self, context: Context, outcome: Any) -> None:
        stored(context.scene).version = records.VERSION


def index_option() -> Any:
    return IntProperty(name="Row", description="Its number, from 0", min=0, options=ARGUMENT)


def remove_row(rows: Any, index: int, noun: str) -> Outcome:
    if index >= len(rows):
        raise UserError(f"There is no {noun} number {index}: they count from 0")
    sliders.remove_row(rows, index)
    return Outcome(f"Removed the {noun}")


def unlisted_take(rows: Any) -> Any:
    """The active action, as a new row's first offer, unless a row has it already."""
    armature = armatures.active_armature()
    action = armature.animation_data and armature.animation_data.action
    return None if preview.stand_in(armature) or action in [r.action for r in rows] else action


class WeightedClip(PropertyGroup):
    weight: weight_option()


class Blend(OnClips):
    """Mix the clips by weight, aligned in time and on the ground, with planted feet"""

    bl_idname = "smooth_segment.blend"
    bl_label = "Blend"

    clips: CollectionProperty(type=WeightedClip, options=ARGUMENT)
    align: BoolProperty(
        name="Align in Time",
        description="Match the clips step for step. Otherwise they only get one length",
        default=True,
    )

    def work(self, context: Context) -> Job[Outcome]:
        clips = [(clip.name, clip.weight) for clip in self.clips]
        return blending.blend(results.ready_armature(), clips or _listed(context), self.align)


def _listed(context: Context) -> list[tuple[str, float]]:
    rows = stored(context.scene).blend_clips
    for number, row in enumerate(rows, 1):
        if not row.action:
            raise UserError(f"Clip {number} of the blend has no action: choose one, or remove it")
    return [(row.action.name, row.weight) for row in rows]


class AddBlendClip(ListEdit):
    """Add a clip to the blend"""

    bl_idname = "smooth_segment.add_blend_clip"
    bl_label = "Add Clip"

    def work(self, context: Context) -> Outcome:
        rows = stored(context.scene).blend_clips
        action = unlisted_take(rows)
        rows.add().action = action
        return Outcome("Added a clip")


class RemoveBlendClip(ListEdit):
    """Take this clip out of the blend. Its action stays"""

    bl_idname = "smooth_segment.remove_blend_clip"
    bl_label = "Remove Clip"

    index: index_option()

    def work(self, context: Context) -> Outcome:
        return remove_row(stored(context.scene).blend_clips, self.index, "clip")


CLASSES = (WeightedClip, Blend, AddBlendClip, RemoveBlendClip)
