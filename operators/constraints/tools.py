"""Warp and Change Jump."""

import json
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from ...scene.armatures import active_armature, active_bone
from ...workflows.constraints import fitting, goals, jumps
from ...workflows.job import Job, Outcome
from ...workflows.results import ready_armature
from ..options import Options, panel_settings, with_options
from ..running import Tool
from .goal_list import falloff_option

ONCE: Any = {"SKIP_SAVE"}


def key_options() -> Options:
    return {
        "frame": FloatProperty(
            name="Frame", description="When the bone is at the target", precision=1, options=ONCE
        ),
        "target": FloatVectorProperty(
            name="Target",
            description="Where the bone's head goes, in the world",
            subtype="TRANSLATION",
            options=ONCE,
        ),
    }


def jump_options() -> Options:
    shared: dict[str, Any] = {"subtype": "DISTANCE", "soft_min": -1, "soft_max": 2, "step": 1}
    return {
        "higher": FloatProperty(
            name="Higher", description="What is added to the jump's height", options=set(), **shared
        ),
        "longer": FloatProperty(
            name="Longer", description="What is added to the jump's length", options=set(), **shared
        ),
    }


@with_options(jump_options())
class FitSettings(PropertyGroup):
    target: PointerProperty(
        name="Target",
        description="The empty that the bone goes to. Without one, Warp takes the pose that you "
        "have given the character at this frame",
        type=Object,
    )
    bone: StringProperty(name="Bone", description="The bone to move; by default the active one")
    falloff: falloff_option(options=set())


@with_options(key_options())
class WarpKey(PropertyGroup):
    """Its name is the bone's."""


@with_options(key_options())
class Warp(Tool):
    """Move a bone to the target, or take on the present pose, and spread the change smoothly"""

    bl_idname = "smooth_segment.warp"
    bl_label = "Warp"

    bone: StringProperty(name="Bone", description="The bone to move", options=ONCE)
    falloff: falloff_option()
    more: CollectionProperty(
        name="More Keys",
        description="Further bones, frames and targets",
        type=WarpKey,
        options=ONCE,
    )
    use_pose: BoolProperty(
        name="To the Pose", description="Take on the present pose instead", options=ONCE
    )
    # Adjusting the last operation undoes it first, which loses a pose that has no keys.
    pose: StringProperty(options={"SKIP_SAVE", "HIDDEN"})

    def prepare(self, context: Context) -> None:
        panel, frame = panel_settings(context).fit, context.scene.frame_current_final
        self.offer(falloff=panel.falloff, frame=frame, use_pose=not (panel.target or self.bone))
        if panel.target:
            self.offer(bone=panel.bone or active_bone(active_armature()))
            self.offer(target=goals.place_of(panel.target.name, self.frame).tolist())

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        if not self.use_pose:
            self.layout.prop_search(self, "bone", active_armature().pose, "bones")
            self.layout.prop(self, "frame")
            self.layout.prop(self, "target")
        self.layout.prop(self, "falloff")

    def work(self, context: Context) -> "Job[fitting.Fitted]":
        self.offer(frame=context.scene.frame_current_final)
        if self.use_pose:
            self.offer(pose=json.dumps(fitting.present_pose(active_armature())))
            pose = json.loads(self.pose)
            return fitting.warp_to_pose(ready_armature(), pose, self.frame, self.falloff)
        targets = [fitting.Target(key.name, key.frame, key.target[:]) for key in self.more]
        if self.bone or not targets:
            targets.insert(0, fitting.Target(self.bone, self.frame, self.target[:]))
        return fitting.warp(ready_armature(), targets, self.falloff)


@with_options(jump_options())
class ChangeJump(Tool):
    """Make the jump nearest to this frame higher or longer, under the scene's gravity"""

    bl_idname = "smooth_segment.change_jump"
    bl_label = "Change Jump"

    frame: FloatProperty(
        name="Frame", description="A frame in or near the jump", precision=1, options=ONCE
    )

    def prepare(self, context: Context) -> None:
        self.offer(**{name: getattr(panel_settings(context).fit, name) for name in jump_options()})

    def work(self, context: Context) -> Job[Outcome]:
        self.offer(frame=context.scene.frame_current_final)
        return jumps.change(ready_armature(), self.frame, self.higher, self.longer)
