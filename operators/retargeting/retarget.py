"""The Retarget tool and its settings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...algorithms.body.roles import SIDES
from ...scene import armatures
from ...workflows import results
from ...workflows.job import Job, Outcome
from ...workflows.options import Option
from ...workflows.retargeting import matching, retarget, together
from ...workflows.steps.pose_hands import KEEP, POSES
from ..options import Options, as_property, panel_settings, with_options
from ..performers import SELECTED, CastTool
from ..running import shown_frames
from ..sequence_list import list_of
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


@with_options(kept_options(), SELECTED)
class Retarget(Targeted, CastTool):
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
        source, target = results.ready_armature(), self.chosen_target(context)
        cast = {source: target} | {each: character_of(each) for each in self.partners()}
        cast = {e: own for e, own in cast.items() if e == source or e not in cast.values()}
        kept = {name: getattr(self, name) for name in kept_options()}

        def settings(of: Object) -> "retarget.Settings":
            adjustments = stored_adjustments(of)
            return retarget.Settings(
                stored_map(of), adjustments=adjustments, preview=self.preview, **kept
            )

        if len(cast) < 2:
            return retarget.retarget_take(source, target, settings(target))
        chosen = {each: matching.find_target(each, own.name) for each, own in cast.items() if own}
        parts = [(each, own, settings(own)) for each, own in chosen.items()]
        return together.retarget_together(parts, [each for each in cast if each not in chosen])

    def bystanders(self) -> list[Object]:
        return [each for each in super().bystanders() if each != self.chosen_target(bpy.context)]

    def finished(self, context: Context, outcome: Outcome) -> None:
        list_of(armatures.active_armature()).character = self.chosen_target(context)


def character_of(performer: Object) -> Object | None:
    """The one that it was last retargeted to, or that is chosen for it."""
    chosen = list_of(performer).character
    return chosen if chosen and chosen.name in bpy.context.scene.objects else None


@for_step("pose_hands")
class PoseHands(StepTool):
    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(use_range=context.scene.use_preview_range, frame_start=first, frame_end=last)
        super().prepare(context)
