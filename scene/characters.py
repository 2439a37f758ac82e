"""Bringing a character from its file into a batch job's scene."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object

from ..algorithms.formats.capture import Capture, read_bvh
from ..algorithms.formats.settings import Reading
from ..algorithms.motion.errors import UserError
from . import avatars, exporting, importers, importing, skins


def add_character(path: Path) -> Object:
    """With all else in its scene. Of several armatures, the one that most looks like the rig."""
    if path.suffix.lower() == ".bvh":
        performers = read_bvh(path, Reading(), least=1).performers
        return importing.add_capture(Capture(performers[:1]), path.stem)[0][0]
    if path.suffix.lower() == ".vrm":
        return avatars.add_avatar(path)
    objects = bpy.context.scene.objects
    before = set(objects)
    _append(path) if path.suffix.lower() == ".blend" else importers.read(path)
    bpy.context.view_layer.update()
    shown = set(bpy.context.view_layer.objects) - before
    if not (armatures := [each for each in shown if each.type == "ARMATURE"]):
        raise UserError(f"{path.name} has no armature: give --retarget a rigged character")

    def rank(each: Any) -> tuple[bool, bool, int, str]:
        skinned = bool(skins.meshes_of(each))
        return (
            skinned,
            any(bone.constraints for bone in each.pose.bones),
            len(each.data.bones),
            each.name,
        )

    armature = max(armatures, key=rank)
    armature.data.pose_position = "POSE"
    if data := armature.animation_data:
        data.use_tweak_mode = False
        for track in data.nla_tracks:
            track.mute = True
    return armature


def _append(path: Path) -> None:
    libraries: Any = bpy.data.libraries
    try:
        with libraries.load(str(path)) as (offered, wanted):
            wanted.scenes = offered.scenes
    except OSError:
        raise UserError(
            f"{path.name} is damaged or from a newer Blender: save the character again"
        ) from None
    here, scenes = bpy.context.scene.collection, [scene for scene in wanted.scenes if scene]
    for scene in [s for s in scenes if any(o.type == "ARMATURE" for o in s.objects)][:1]:
        for each in scene.collection.objects:
            here.objects.link(each)
        for collection in scene.collection.children:
            here.children.link(collection)
    bpy.data.batch_remove(scenes)


def parts_of(armature: Object) -> list[ID]:
    """The armature with its meshes and its actions."""
    actions = [slot.action for slot in exporting.slots_for(armature)]
    return [armature, *skins.meshes_of(armature), *actions]


def remove(parts: list[ID]) -> None:
    bpy.data.batch_remove(parts)
