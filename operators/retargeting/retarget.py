"""The Retarget tool and its settings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...workflows.job import Job, Outcome
from ...workflows.results import ready_armature
from ...workflows.retargeting import retarget
from ..options import Options, panel_settings, with_options
from ..running import Tool
from .bone_map import Targeted, stored_map


def _props(owner: Any, context: Context, text: str) -> list[str]:
    objects = [each.name for each in context.scene.objects if each.type != "ARMATURE"]
    return [*objects, *bpy.data.collections.keys()]


def kept_options() -> Options:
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
    }


@with_options(kept_options())
class RetargetSettings(PropertyGroup):
    target: PointerProperty(
        name="Target",
        description="The character that gets the active armature's take",
        type=Object,
        poll=lambda settings, other: other.type == "ARMATURE" and other != bpy.context.object,
    )


@with_options(kept_options())
class Retarget(Targeted, Tool):
    """Give the take to the target armature, whatever its names, proportions and rest pose"""

    bl_idname = "smooth_segment.retarget"
    bl_label = "Retarget"

    def prepare(self, context: Context) -> None:
        panel = panel_settings(context).retarget
        self.offer(**{name: getattr(panel, name) for name in kept_options()})
        self.offer(target=self.chosen_target(context).name)

    def work(self, context: Context) -> Job[Outcome]:
        target = self.chosen_target(context)
        kept = {name: getattr(self, name) for name in kept_options()}
        settings = retarget.Settings(stored_map(target), **kept)
        return retarget.retarget_take(ready_armature(), target, settings)
