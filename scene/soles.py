"""Reading the feet of the meshes that an armature deforms, as plain data."""

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object

from ..algorithms.body.anatomy import Anatomy
from ..algorithms.feet.soles import Skin
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, Skeleton
from ..algorithms.numerics.arrays import Array
from . import skins
from .rig import Rig

REACH = 1.0  # legs from an ankle at rest, beyond which no vertex is asked for its weights


def read_skin(armature: Object, rig: Rig, anatomy: Anatomy, whole: bool = False) -> Skin | None:
    """The vertices around the feet, or None without any. Modifiers and shape keys are left out.

    The `whole` body is its deformed meshes without their props, or else its rigid parts.
    """
    if not anatomy.legs:
        return None
    skeleton = anatomy.skeleton
    # In the armature's own space, where Blender binds a mesh.
    rest = forward(Motion.at_rest(replace(skeleton, placement=np.eye(4))))
    ankles = np.array([leg.points(rest)[0, 2] for leg in anatomy.legs])
    leg = np.linalg.norm(np.diff(anatomy.legs[0].points(rest)[0], axis=0), axis=1).sum()
    meshes = [mesh for mesh in skins.meshes_of(armature) if not mesh.hide_render]
    if whole:
        meshes = [mesh for mesh in meshes if skins.modifiers_of(mesh, armature)] or meshes
    reach = np.inf if whole else REACH * leg
    parts = [_around(mesh, armature, rig, skeleton, ankles, reach) for mesh in meshes]
    if not any(len(vertices) for vertices, _ in parts):
        return None
    return Skin.bound(rest, *map(np.concatenate, zip(*parts, strict=True)))


def _around(
    mesh: Any, armature: Any, rig: Rig, skeleton: Skeleton, ankles: Array, reach: float
) -> tuple[Array, Array]:
    """The mesh's vertices (count, 3) near the ankles that follow bones, and their weights."""
    places = np.empty(3 * len(mesh.data.vertices), np.float32)
    mesh.data.vertices.foreach_get("co", places)
    to_armature = armature.matrix_world.inverted_safe() @ mesh.matrix_world
    carrier = mesh.parent_bone if mesh.parent == armature and mesh.parent_type == "BONE" else ""
    if carrier:
        bone = armature.pose.bones[carrier]
        to_armature = bone.bone.matrix_local @ bone.matrix.inverted_safe() @ to_armature
    matrix = np.array(to_armature)
    vertices = places.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    near = np.flatnonzero(np.linalg.norm(vertices[:, None] - ankles, axis=2).min(axis=1) < reach)
    weights = np.zeros((len(near), len(skeleton)))
    deforming = {
        bone.name: skeleton.names.index(own)
        for bone in armature.data.bones
        if bone.use_deform or bone.name == carrier
        if (own := rig.body_bone(bone.name)) in skeleton.names
    }
    if carrier in deforming:
        weights[:, deforming[carrier]] = 1
    else:
        bones = [deforming.get(group.name) for group in mesh.vertex_groups]
        for row, index in enumerate(near.tolist()):
            for member in mesh.data.vertices[index].groups:
                if member.group < len(bones) and bones[member.group] is not None:
                    weights[row, bones[member.group]] += member.weight
    follows = weights.any(axis=1)
    return vertices[near[follows]], weights[follows]
