"""The bone map that is kept on a target, and its presets."""

import math
from pathlib import Path
from typing import Any

from bpy.props import CollectionProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Object, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import armatures, records
from ...workflows import presets, results
from ...workflows.job import Job, Outcome
from ...workflows.retargeting import maps, matching
from ...workflows.retargeting.adjustments import OPTIONS, TURN
from .. import presets as settings_presets
from ..options import panel_settings, properties, with_options
from ..running import Dialog, Result, Tool
from ..sequence_list import OVERRIDABLE, list_of
from . import preview


class MappedBone(PropertyGroup):
    """Its name is the target's bone."""

    source: StringProperty(
        name="Source Bone",
        description="The capture's bone that this one follows. Left empty, a bone of the spine or "
        "neck shares the bend of its neighbours, and any other gets no motion of its own",
        override=OVERRIDABLE,
    )
    turn: FloatVectorProperty(
        name=TURN.label,
        description=TURN.description,
        subtype="EULER",
        min=-math.pi,
        max=math.pi,
        step=100,
        options=set(),
        override=OVERRIDABLE,
        update=preview.ask,
    )


@with_options(properties(OPTIONS, override=OVERRIDABLE, update=preview.ask))
class StoredMap(PropertyGroup):
    version: IntProperty(override=OVERRIDABLE)
    bones: CollectionProperty(type=MappedBone, override=OVERRIDABLE | {"USE_INSERTION"})
    index: IntProperty(
        name="Bone",
        description="A bone of the target, and the one it follows",
        override=OVERRIDABLE,
    )


def stored_map(target: Object) -> dict[str, str]:
    stored = list_of(target).bone_map
    if stored.version > records.VERSION:
        raise UserError("The bone map was saved by a newer Smooth & Segment: update the add-on")
    return {row.name: row.source for row in stored.bones}


def stored_adjustments(target: Object) -> "maps.Adjustments":
    stored = list_of(target).bone_map
    turns = {row.name: row.turn[:] for row in stored.bones if any(row.turn)}
    return maps.Adjustments(**{name: getattr(stored, name) for name in OPTIONS}, turns=turns)


def store_map(target: Object, bone_map: "maps.BoneMap", adjustments: "maps.Adjustments") -> None:
    stored = list_of(target).bone_map
    stored.version, stored.index = records.VERSION, 0
    stored.bones.clear()
    for own, other in bone_map.items():
        row = stored.bones.add()
        row.name, row.source = own, other
        row.turn = adjustments.turns.get(own, TURN.default)
    for name in OPTIONS:
        setattr(stored, name, getattr(adjustments, name))
    preview.cancel()  # nothing was adjusted by hand


def folder() -> Path:
    return settings_presets.folder() / "bone_maps"


class Targeted:
    target: StringProperty(
        name="Target",
        description="The character's armature; by default the one in the panel",
        options={"SKIP_SAVE"},
    )

    def chosen_target(self, context: Context) -> Object:
        in_panel = panel_settings(context).retarget.target
        name = self.target or (in_panel.name if in_panel else "")
        return matching.find_target(armatures.active_armature(), name)


class MatchBones(Targeted, Tool):
    """Match the target's bones to the active armature's, and list them for editing"""

    bl_idname = "smooth_segment.match_bones"
    bl_label = "Match Bones"

    def work(self, context: Context) -> "Job[matching.Matched]":
        return matching.match_bones(results.ready_armature(), self.chosen_target(context), {})

    def finished(self, context: Context, outcome: Any) -> None:
        target = self.chosen_target(context)
        store_map(target, outcome.bone_map, stored_adjustments(target))


class ClearBoneMap(Targeted, Tool):
    """Drop the target's list and adjustments, so that its bones are matched for every capture"""

    bl_idname = "smooth_segment.clear_bone_map"
    bl_label = "Clear Bone Map"
    bl_options = {"INTERNAL", "UNDO"}

    def work(self, context: Context) -> Outcome:
        store_map(self.chosen_target(context), {}, maps.Adjustments())
        return Outcome("The bones are matched automatically")


class SaveBoneMap(Targeted, settings_presets.Named, Dialog):
    """Save the bone map under a name. A preset of that name is replaced"""

    bl_idname = "smooth_segment.save_bone_map"
    bl_label = "Save Bone Map"
    bl_options = {"INTERNAL"}

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "name")

    def work(self, context: Context) -> Outcome:
        path = presets.preset_path(folder(), self.name)
        target = self.chosen_target(context)
        maps.write_map(path, stored_map(target), stored_adjustments(target))
        return Outcome(f'Saved the bone map "{path.stem}"')


class LoadBoneMap(Targeted, Tool):
    """Take the bone map from this preset"""

    bl_idname = "smooth_segment.load_bone_map"
    bl_label = "Load Bone Map"
    bl_options = {"INTERNAL", "UNDO"}

    name: StringProperty(name="Name", description="The preset's name", options={"SKIP_SAVE"})

    def work(self, context: Context) -> "Job[matching.Matched]":
        given, adjustments = maps.read_map(presets.preset_path(folder(), self.name))
        return matching.match_bones(
            results.ready_armature(), self.chosen_target(context), given, adjustments
        )

    def finished(self, context: Context, outcome: Any) -> None:
        store_map(self.chosen_target(context), outcome.bone_map, outcome.adjustments)


class RemoveBoneMap(settings_presets.Named, Tool):
    """Delete this preset"""

    bl_idname = "smooth_segment.remove_bone_map"
    bl_label = "Remove Bone Map"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        return context.window_manager.invoke_confirm(self, event)

    def work(self, context: Context) -> Outcome:
        presets.remove_preset(folder(), self.name)
        return Outcome(f'Removed the bone map "{self.name}"')


CLASSES = (MatchBones, ClearBoneMap, SaveBoneMap, LoadBoneMap, RemoveBoneMap)
