"""Warp and Change Jump."""

import json
from collections.abc import Mapping
from typing import Any

from bpy.props import CollectionProperty, PointerProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import armatures, takes
from ...workflows.constraints import goals
from ...workflows.options import checked
from ...workflows.steps import change_jump, warp
from ...workflows.steps.step import Settings
from ..options import panel_settings, properties, with_options
from ..step_tools import StepTool, for_step

JUMP = ("higher", "longer")
KEY = {"name": warp.OPTIONS["bone"], **{name: warp.OPTIONS[name] for name in ("frame", "target")}}


@with_options(properties(change_jump.OPTIONS, *JUMP), properties(warp.OPTIONS, "falloff"))
class FitSettings(PropertyGroup):
    target: PointerProperty(
        name="Target",
        description="The empty that the bone goes to. Without one, Warp takes the pose that you "
        "have given the character at this frame",
        type=Object,
    )
    bone: StringProperty(name="Bone", description="The bone to move; by default the active one")


@with_options(properties(KEY, "frame", "target"))
class WarpKey(PropertyGroup):
    """Its name is the bone's."""


@for_step("warp")
class Warp(StepTool):
    more: CollectionProperty(
        name="More Keys",
        description="Further bones, frames and targets",
        type=WarpKey,
        options={"SKIP_SAVE"},
    )
    # Adjusting the last operation undoes it first, which loses a pose that has no keys.
    pose: StringProperty(options={"SKIP_SAVE", "HIDDEN"})

    @classmethod
    def captured(cls, context: Context, chosen: Settings) -> Settings:
        if not chosen.get("use_pose"):
            return {}
        rig = takes.posed_rig(armatures.active_armature())
        return {"pose": {rig.path(each): rig.resting(each).tolist() for each in rig.channels()}}

    @classmethod
    def checked(cls, values: Mapping[str, Any]) -> Settings:
        right = super().checked({name: value for name, value in values.items() if name != "more"})
        if "more" not in values:
            return right
        more = values["more"]
        if not isinstance(more, list) or not all(
            isinstance(key, dict) and key.keys() == KEY.keys() for key in more
        ):
            raise UserError('"more" must be a list of keys, each with a name, a frame and a target')
        return {**right, "more": tuple(checked(KEY, key) for key in more)}

    def prepare(self, context: Context) -> None:
        panel, frame = panel_settings(context).fit, context.scene.frame_current_final
        self.offer(falloff=panel.falloff, frame=frame, use_pose=not (panel.target or self.bone))
        if panel.target:
            self.offer(bone=panel.bone or armatures.active_bone(armatures.active_armature()))
            self.offer(target=goals.place_of(panel.target.name, self.frame).tolist())

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        if not self.use_pose:
            self.layout.prop_search(self, "bone", armatures.active_armature().pose, "bones")
            self.layout.prop(self, "frame")
            self.layout.prop(self, "target")
        self.layout.prop(self, "falloff")

    def settings(self, context: Context) -> Settings:
        self.offer(frame=context.scene.frame_current_final)
        settings = dict(super().settings(context))
        if self.use_pose:
            self.offer(pose=json.dumps(settings["pose"]))
            settings["pose"] = json.loads(self.pose)
        more = ({"name": k.name, "frame": k.frame, "target": k.target[:]} for k in self.more)
        return {**settings, "more": tuple(more)}


@for_step("change_jump")
class ChangeJump(StepTool):
    def prepare(self, context: Context) -> None:
        self.offer(**{name: getattr(panel_settings(context).fit, name) for name in JUMP})

    def settings(self, context: Context) -> Settings:
        self.offer(frame=context.scene.frame_current_final)
        return super().settings(context)
