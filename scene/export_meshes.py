"""Copies of meshes for an export: with modifiers applied, and shape keys and weights kept."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ..algorithms.numerics.arrays import Array
from .temporaries import Temporaries

NOT_APPLIED = {"ARMATURE", "CLOTH", "COLLISION", "PARTICLE_SYSTEM", "SOFT_BODY"}


def plain_copy(made: Temporaries, original: Any, name: str) -> tuple[Object, bool]:
    """An object of the context's scene with a mesh of its own, and nothing else.

    Also says whether the modifiers were left out, as they give its shape keys unlike meshes.
    """
    scene, data_name = bpy.context.scene, made.name_of(original.data)
    source = made.add(original.copy())
    source.data = made.add(original.data.copy())
    shapes = getattr(source.data, "shape_keys", None)
    for owner in filter(None, (source, source.data, shapes)):
        owner.animation_data_clear()
    for modifier in source.modifiers[:]:
        if modifier.type in NOT_APPLIED or not modifier.show_viewport:
            source.modifiers.remove(modifier)
    data = source.data
    if source.modifiers or source.type != "MESH":
        source.hide_viewport = False
        scene.collection.objects.link(source)
        data = _applied(made, source)
        scene.collection.objects.unlink(source)
    is_unapplied, data = not data, data or source.data
    for index, slot in enumerate(original.material_slots):
        if slot.link == "OBJECT" and index < len(data.materials):
            data.materials[index] = slot.material
    copy = made.add(bpy.data.objects.new(name, made.add(data, data_name)), name)
    scene.collection.objects.link(copy)
    return copy, is_unapplied


def _applied(made: Temporaries, source: Any) -> Mesh | None:
    """Blender's exporters apply modifiers only at the cost of the shape keys."""
    blocks = (
        source.data.shape_keys.key_blocks
        if source.type == "MESH" and source.data.shape_keys
        else ()
    )
    source.show_only_shape_key = bool(blocks)

    def evaluated(index: int) -> Any:
        source.active_shape_key_index = index
        source.data.update_tag()
        return source.evaluated_get(bpy.context.evaluated_depsgraph_get())

    graph = bpy.context.evaluated_depsgraph_get()
    data = bpy.data.meshes.new_from_object(
        evaluated(0), preserve_all_data_layers=True, depsgraph=graph
    )
    holder = made.add(bpy.data.objects.new("Shapes", made.add(data)))
    points: Any = np.empty(3 * len(data.vertices), np.float32)
    for index, block in enumerate(blocks):
        if len(vertices := evaluated(index).data.vertices) != len(data.vertices):
            return None
        vertices.foreach_get("co", points)
        new = holder.shape_key_add(name=block.name, from_mix=False)
        new.data.foreach_set("co", points)
        new.slider_min, new.slider_max = block.slider_min, block.slider_max
    for block, new in zip(blocks, data.shape_keys.key_blocks if blocks else (), strict=True):
        new.relative_key = data.shape_keys.key_blocks[block.relative_key.name]
    return data


def transform(copy: Any, matrix: Array) -> None:
    copy.data.transform(Matrix(matrix.tolist()), shape_keys=True)
    if np.linalg.det(matrix) < 0:
        copy.data.flip_normals()


def skin_to(copy: Any, armature: Object, bones: Mapping[str, str], root: str | None) -> None:
    """`bones` has the new name of each that deformed it. A `root` takes what none of them moves."""
    for group in [group for group in copy.vertex_groups if group.name not in bones]:
        copy.vertex_groups.remove(group)
    names = [bones[group.name] for group in copy.vertex_groups]
    for step in (map(str, range(len(names))), names):  # one may take the old name of another
        for group, name in zip(copy.vertex_groups, step, strict=True):
            group.name = name
    if root:
        loose = [v.index for v in copy.data.vertices if not any(g.weight > 1e-4 for g in v.groups)]
        if loose:
            group = copy.vertex_groups.get(root) or copy.vertex_groups.new(name=root)
            group.add(loose, 1, "REPLACE")
    copy.modifiers.new("Armature", "ARMATURE").object = armature
