"""Bringing a VRM character into the scene, through Blender's glTF importer."""

import tempfile
from pathlib import Path

import bpy
from bpy.types import Object

from ..algorithms.formats.vrm import character, humanoid
from ..algorithms.motion.errors import UserError
from . import importers, importing, records
from .armatures import leave_edit_modes, select_only

# VRM's T-pose is that of the nodes. Its bones' axes are all alike, so they say nothing of tails.
OPTIONS = {"guess_original_bind_pose": False, "bone_heuristic": "TEMPERANCE"}


def add_avatar(path: Path) -> Object:
    """Its armature, which is made active, and has its roles from the file's humanoid."""
    content, bones = character.as_gltf(path)
    with importing.undone_on_failure() as before, tempfile.TemporaryDirectory() as folder:
        leave_edit_modes()
        (copy := Path(folder, path.name)).write_bytes(content)
        importers.read(copy, OPTIONS)
        new = (each for each in bpy.data.objects if each not in before and each.type == "ARMATURE")
        whole = (each for each in new if all(name in each.data.bones for name in bones.values()))
        if not (armature := next(whole, None)):
            raise UserError(f"The humanoid of {path.name} is not one skeleton: export it again")
        armature.name = armature.data.name = importing.shortened(path.stem)
        records.ROLES.set(armature, humanoid.roles_of(bones))
        records.HUMANOID.set(armature, bones)
    select_only([armature])
    return armature
