"""FBX and glTF, written by Blender's exporters from plain copies in a scene of their own."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import OBJECT, Motion
from . import keys
from .importing import reason, require_add_on
from .rig import KINDS, BoneSetup, Rig
from .slots import Slot
from .writing import all_curves


class _Temporaries:
    """Data that lasts for one export. It borrows the names that are to go in the file."""

    def __init__(self) -> None:
        self._blocks: list[ID] = []
        self._lenders: list[tuple[ID, str]] = []

    def add(self, block: Any) -> Any:
        self._blocks.append(block)
        return block

    def copy(self, original: ID) -> Any:
        """Without its animation."""
        name = original.name
        self.borrow_name(original)
        copy = self.add(original.copy())
        copy.name = name
        copy.animation_data_clear()
        return copy

    def borrow_name(self, lender: ID | None) -> None:
        if lender and not lender.library and lender not in self._blocks:
            self._lenders.append((lender, lender.name))
            lender.name = "Being exported"

    def close(self) -> None:
        bpy.data.batch_remove(self._blocks)
        for lender, name in reversed(self._lenders):
            lender.name = name


def meshes_of(armature: Object) -> list[Object]:
    """The meshes that the armature deforms or carries."""
    carried = set(armature.children_recursive)
    return [
        mesh
        for mesh in bpy.context.scene.objects
        if mesh.type == "MESH" and (mesh in carried or _skins(mesh, armature))
    ]


def has_animated_shapes(mesh: Any) -> bool:
    return bool(mesh.data.shape_keys and mesh.data.shape_keys.animation_data)


def _skins(mesh: Any, armature: Object) -> list[Any]:
    return [each for each in mesh.modifiers if each.type == "ARMATURE" and each.object == armature]


def write_with_blender(armature: Object, clips: Mapping[str, Motion], path: Path) -> None:
    """The clips have one rate and no placement. The path's suffix says FBX or glTF."""
    require_add_on(path)
    first = next(iter(clips.values()))
    bpy.context.view_layer.update()
    with closing(_Temporaries()) as made:
        scene = made.add(bpy.data.scenes.new("Export"))
        scene.render.fps = max(round(first.rate), 1)
        scene.render.fps_base = scene.render.fps / first.rate
        scene.unit_settings.scale_length = bpy.context.scene.unit_settings.scale_length
        double = _plain_armature(made, armature, first)
        for copy in (double, *_mesh_copies(made, armature, double)):
            copy.hide_viewport = copy.hide_render = False
            scene.collection.objects.link(copy)
        _lay_out(made, double, clips)
        # Before the first strip, the bones are at rest, which is the pose that the file describes.
        scene.frame_start, scene.frame_current = 0, -1
        with _entered(scene):
            _run_exporter(path)


def _plain_armature(made: _Temporaries, armature: Any, motion: Motion) -> Object:
    """A copy whose channels mean just what those of a `Motion` do."""
    double = made.copy(armature)
    double.data = made.copy(armature.data)
    double.data.pose_position, double.parent = "POSE", None
    double.delta_location = double.delta_rotation_euler = (0, 0, 0)
    double.delta_rotation_quaternion, double.delta_scale = (1, 0, 0, 0), (1, 1, 1)
    for bone in double.data.bones:
        bone.use_inherit_rotation = bone.use_local_location = True
        bone.inherit_scale = "FULL"
    for owner in (double, *double.pose.bones):
        for constraint in owner.constraints[:]:
            owner.constraints.remove(constraint)
        owner.rotation_mode, owner.matrix_basis = "QUATERNION", Matrix()
    double.rotation_quaternion, double.location, double.scale = (
        values[0, OBJECT] for values in motion.arrays()
    )
    return double


def _mesh_copies(made: _Temporaries, armature: Object, double: Object) -> Iterator[Object]:
    for mesh in meshes_of(armature):
        copy = made.copy(mesh)
        if has_animated_shapes(mesh):
            copy.data = made.copy(mesh.data)
            copy.data.shape_keys.animation_data_clear()
        copy.constraints.clear()
        for modifier in _skins(copy, armature):
            modifier.object = double
        # It hangs from the bone or the object that carried it, whatever lay in between.
        top = mesh
        while top.parent and top.parent != armature:
            top = top.parent
        is_held = top.parent is not None
        copy.parent = double
        copy.parent_type = top.parent_type if is_held else "OBJECT"
        copy.parent_bone = top.parent_bone if is_held else ""
        copy.matrix_parent_inverse = Matrix()
        if is_held:
            within = top.matrix_world.inverted_safe() @ mesh.matrix_world
            copy.matrix_basis = top.matrix_parent_inverse @ top.matrix_basis @ within
        else:
            copy.matrix_basis = armature.matrix_world.inverted_safe() @ mesh.matrix_world
        yield copy


def _lay_out(made: _Temporaries, double: Object, clips: Mapping[str, Motion]) -> None:
    """One track for each clip, all from frame 0 and all with the same channels."""
    first = next(iter(clips.values()))
    turn, place, scale = (tuple(values[0, OBJECT]) for values in first.arrays())
    bones = [BoneSetup()] * (len(first.skeleton) - 1)
    setups = (replace(BoneSetup(), rotation=turn, translation=place, scale=scale), *bones)
    rig = Rig(first.skeleton, setups, BoneSetup())
    keyed = {(bone, "rotation") for bone in range(1, len(setups))}
    keyed.update(*(all_curves(rig, motion, ()) for motion in clips.values()))
    if any(bone == OBJECT for bone, _ in keyed):
        keyed.update((OBJECT, kind) for kind in KINDS)
    for name, motion in clips.items():
        made.borrow_name(bpy.data.actions.get(name))
        slot = Slot.new(name, double)
        made.add(slot.action)
        frames = np.arange(len(motion))
        for channel, values in all_curves(rig, motion, keyed).items():
            rows = slice(None) if channel[1] == "rotation" or np.ptp(values, 0).any() else [0, -1]
            for index, column in enumerate(values.T):
                curve = slot.curve(rig.path(channel), index, rig.skeleton.names[channel[0]])
                keys.write_keys(curve, frames[rows], column[rows])
        track = double.animation_data_create().nla_tracks.new()
        strip = track.strips.new(name, 0, slot.action)
        slot.assign(strip)
        track.name = strip.name = name
        strip.extrapolation = "NOTHING"


@contextmanager
def _entered(scene: Scene) -> Iterator[None]:
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    before = window.scene, window.view_layer
    window.scene = scene
    try:
        with bpy.context.temp_override(window=window, scene=scene, view_layer=scene.view_layers[0]):
            yield
    finally:
        window.scene, window.view_layer = before


def _run_exporter(path: Path) -> None:
    operators: Any = bpy.ops
    try:
        if path.suffix.lower() == ".fbx":
            operators.export_scene.fbx(
                filepath=str(path),
                add_leaf_bones=False,
                bake_anim_use_all_actions=False,
                bake_anim_simplify_factor=0,
                path_mode="COPY",
                embed_textures=True,
            )
        else:
            operators.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                export_anim_single_armature=False,
                export_force_sampling=False,
            )
    except RuntimeError as error:
        raise UserError(
            f"Blender's exporter failed ({reason(error)}): try another format"
        ) from None
