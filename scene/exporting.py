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

from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.numerics.arrays import Array
from . import formats, keys
from .importing import correction_of
from .rig import KINDS, BoneSetup, Rig
from .skins import meshes_of, modifiers_of
from .slots import Slot
from .watching import pose_kept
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


def slots_for(armature: Object) -> list[Slot]:
    """Of every action that has curves for some of its bones."""
    paths = {bone.path_from_id() for bone in armature.pose.bones}
    slots = [Slot.find(action, armature) for action in bpy.data.actions]
    return [s for s in slots if any(c.data_path.rpartition(".")[0] in paths for c in s.curves())]


def shape_animation(mesh: Any) -> Any:
    return mesh.data.shape_keys and mesh.data.shape_keys.animation_data


def write_with_blender(
    armature: Object, clips: Mapping[str, Motion], path: Path, shown: Array | None
) -> None:
    """The clips have one rate and no placement. The path's suffix says FBX or glTF.

    Where the one clip is what plays, `shown` has the scene's frame of each of its samples.
    """
    clips = {name: _scaled(motion, 1 / correction_of(armature)) for name, motion in clips.items()}
    name, first = next(iter(clips.items()))
    bpy.context.view_layer.update()
    with pose_kept(armature), closing(_Temporaries()) as made:
        scene = made.add(bpy.data.scenes.new("Export"))
        scene.render.fps = max(round(first.rate), 1)
        if formats.is_fbx(path):  # the glTF exporter misreads a base, but takes subframes
            scene.render.fps_base = scene.render.fps / first.rate
        step = 1.0 if formats.is_fbx(path) else scene.render.fps / first.rate
        scene.unit_settings.scale_length = bpy.context.scene.unit_settings.scale_length
        double = _plain_armature(made, armature, first)
        copies = {mesh: _mesh_copy(made, mesh, armature, double) for mesh in meshes_of(armature)}
        for copy in (double, *copies.values()):
            copy.hide_viewport = copy.hide_render = False
            scene.collection.objects.link(copy)
        _lay_out(made, double, clips, step)
        for mesh, copy in copies.items():
            if shown is not None and shape_animation(mesh):
                _animate_shapes(made, mesh, copy, name, shown, step)
        with _entered(scene):
            # Else the copies keep their originals' world matrices, which the exporters read.
            scene.view_layers[0].update()
            double.update_tag()
            # Before the strips, the bones are at rest, which is the pose that the file describes.
            scene.frame_set(-1)
            formats.write(path)


def _scaled(motion: Motion, factor: float) -> Motion:
    """About the world's origin."""
    factors = np.where(np.arange(len(motion.skeleton)) == OBJECT, factor, 1)[:, None]
    scaled = motion.translations * factors, motion.scales * factors
    return replace(motion, translations=scaled[0], scales=scaled[1])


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


def _mesh_copy(made: _Temporaries, mesh: Any, armature: Object, double: Object) -> Object:
    copy = made.copy(mesh)
    if shape_animation(mesh):
        copy.data = made.copy(mesh.data)
        copy.data.shape_keys.animation_data_clear()
    copy.constraints.clear()
    for modifier in modifiers_of(copy, armature):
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
    return copy


def _lay_out(made: _Temporaries, double: Object, clips: Mapping[str, Motion], step: float) -> None:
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
        frames = step * np.arange(len(motion))
        for channel, values in all_curves(rig, motion, keyed).items():
            rows = slice(None) if channel[1] == "rotation" or np.ptp(values, 0).any() else [0, -1]
            for index, column in enumerate(values.T):
                curve = slot.curve(rig.path(channel), index, rig.skeleton.names[channel[0]])
                keys.write_keys(curve, frames[rows], column[rows])
        _add_track(double, slot, name)


def _add_track(owner: Any, slot: Slot, name: str) -> None:
    track = owner.animation_data_create().nla_tracks.new()
    strip = track.strips.new(name, 0, slot.action)
    slot.assign(strip)
    track.name = strip.name = name
    strip.extrapolation = "NOTHING"


def _animate_shapes(
    made: _Temporaries, mesh: Any, copy: Any, name: str, shown: Array, step: float
) -> None:
    """Keys the copy's shape keys with what the mesh's action plays at the frames `shown`."""
    data = mesh.data.shape_keys.animation_data
    if not data.action:
        return
    played = Slot(data.action, getattr(data, "action_slot", None))
    slot = played.copy("Shapes")
    made.add(slot.action).use_frame_range = False
    for curve in slot.curves():
        values = keys.evaluate(curve, shown)
        for modifier in curve.modifiers[:]:
            curve.modifiers.remove(modifier)
        keys.write_keys(curve, step * np.arange(len(shown)), values)
    _add_track(copy.data.shape_keys, slot, name)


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
