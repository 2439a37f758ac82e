"""The Retarget tool and its settings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...workflows.job import Job, Outcome
from ...workflows.options import Option
from ...workflows.results import ready_armature
from ...workflows.retargeting import retarget
from ...workflows.steps.pose_hands import KEEP, POSES, SIDES
from ..options import Options, as_property, panel_settings, with_options
from ..running import Tool, shown_frames
from ..step_tools import StepTool, for_step
from .bone_map import Targeted, stored_adjustments, stored_map


def _props(owner: Any, context: Context, text: str) -> list[str]:
    objects = [each.name for each in context.scene.objects if each.type != "ARMATURE"]
    return [*objects, *bpy.data.collections.keys()]


def kept_options(hands: str = KEEP) -> Options:
    return {
        "feet": BoolProperty(
            name="Planted Feet",
            description="A foot on the floor keeps its place, even where the leg's angles change",
            default=True,
            options=set(),
        ),
        "touching_hands": BoolProperty(
            name="Touching Hands",
            description="Hands that touch each other in the capture touch on the target too",
            default=True,
            options=set(),
        ),
        "near": StringProperty(
            name="Near",
            description="An object, or a collection of them. A hand that comes near one keeps its "
            "place in the scene, and the character is brought within reach",
            search=_props,
            options=set(),
        ),
        "limbs_out": BoolProperty(
            name="Keep Limbs Out",
            description="Keep the arms out of the target's body, and its legs out of each other",
            options=set(),
        ),
        **{
            f"{side}_hand": as_property(
                Option(
                    f"{side.title()} Hand",
                    "The pose of the fingers, if the capture does not move them",
                    hands,
                    choices=POSES,
                )
            )
            for side in SIDES
        },
    }


@with_options(kept_options(hands="RELAXED"))
class RetargetSettings(PropertyGroup):
    target: PointerProperty(
        name="Target",
        description="The character that gets the active armature's take",
        type=Object,
        poll=lambda settings, other: other.type == "ARMATURE" and other != bpy.context.object,
    )
    live: BoolProperty(
        name="Live Preview",
        description="Retarget again after each adjustment, in an action that the next run replaces",
        default=True,
        options=set(),
    )


@with_options(kept_options())
class Retarget(Targeted, Tool):
    """Give the take to the target armature, whatever its names, proportions and rest pose"""

    bl_idname = "smooth_segment.retarget"
    bl_label = "Retarget"

    preview: BoolProperty(
        name="Preview",
        description="Make an action that the next run replaces, unless it has been edited",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def prepare(self, context: Context) -> None:
        panel = panel_settings(context).retarget
        self.offer(**{name: getattr(panel, name) for name in kept_options()})
        self.offer(target=self.chosen_target(context).name)

    def work(self, context: Context) -> Job[Outcome]:
        target = self.chosen_target(context)
        kept = {name: getattr(self, name) for name in kept_options()}
        settings = retarget.Settings(
            stored_map(target), adjustments=stored_adjustments(target), preview=self.preview, **kept
        )
        return retarget.retarget_take(ready_armature(), target, settings)


@for_step("pose_hands")
class PoseHands(StepTool):
    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(use_range=context.scene.use_preview_range, frame_start=first, frame_end=last)
        super().prepare(context)
