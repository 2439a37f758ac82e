"""Reading the paths of markers, which are empties or bones, with the gaps that their keys show."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, FCurve, Object
from mathutils import Matrix

from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.limits import SLOWEST_CAPTURE
from ..algorithms.numerics.arrays import Array
from . import keys, mixes, playback
from .armatures import _placement
from .rig import data_path
from .slots import Slot
from .timing import FEWEST_KEYS, Timing, find_timing, scene_fps

FEWEST_BONES = 3  # in an armature of markers
HOLE = 1.5  # times the usual time between keys
EVEN = 0.6  # the share of a tracker's keys that follow the one before in the usual time
LONGEST_HOLD = 1e-6  # scene units between the keys around a hole that is only a hold


@dataclass(frozen=True)
class Marker:
    name: str  # unlike that of any other in its set
    owner: Object
    bone: str = ""  # if the owner is an armature of markers

    @property
    def path(self) -> str:
        return data_path(self.bone, "", "translation")


@dataclass(frozen=True, eq=False)
class Paths:
    names: tuple[str, ...]
    timing: Timing
    positions: Array  # (samples, markers, 3) in the world; NaN in gaps


def named_collection(name: str) -> Collection:
    if not name:
        raise UserError("No collection is chosen: choose the one that holds the markers")
    if name not in bpy.data.collections:
        raise UserError(f'There is no collection "{name}": choose the one with the markers')
    return bpy.data.collections[name]


def is_marker_armature(thing: Object) -> bool:
    """Blender's C3D importer makes a bone without a parent for each marker, and keys its place."""
    return (
        thing.type == "ARMATURE"
        and len(thing.data.bones) >= FEWEST_BONES
        and not any(bone.parent for bone in thing.data.bones)
        and any(curve.data_path.endswith("].location") for curve in _curves(thing))
    )


def is_moving_empty(thing: Object) -> bool:
    return thing.type == "EMPTY" and bool(
        _curves(thing, "location") or not _follows_its_keys(thing)
    )


def moving_markers(holder: Collection | Object) -> list[Marker]:
    """Those of a collection and of the collections in it, or the bones of one armature."""
    things = holder.all_objects[:] if isinstance(holder, Collection) else [holder]
    markers = [Marker(each.name, each) for each in things if is_moving_empty(each)]
    armatures = [each for each in things if is_marker_armature(each)]
    is_alone = len(armatures) == 1 and not markers
    for armature in armatures:
        keyed = {curve.data_path for curve in _curves(armature)}
        for bone in armature.pose.bones:
            name = bone.name if is_alone else f"{armature.name}:{bone.name}"
            if (marker := Marker(name, armature, bone.name)).path in keyed or bone.constraints:
                markers.append(marker)
    if not markers:
        raise UserError(f'"{holder.name}" has no animated empties: move the markers into it')
    limits.JOINTS.check(len(markers), f'"{holder.name}"')
    return sorted(markers, key=lambda marker: marker.name)


def read_paths(markers: list[Marker], bones: int) -> Paths:
    """`bones` is the size of the rig that they are for, which counts towards the limits."""
    timing = _timing(markers)
    if timing.count < 2:
        raise UserError("The markers have only one frame: choose markers that move")
    limits.check_take(timing.count, max(bones, len(markers)), "The markers' animation")
    frames = timing.frames()
    positions = np.empty((timing.count, len(markers), 3))
    spaces = [_space(marker) for marker in markers]
    if driven := [number for number, space in enumerate(spaces) if space is None]:
        positions[:, driven] = _played([markers[number] for number in driven], frames)
    for number, (marker, space) in enumerate(zip(markers, spaces, strict=True)):
        places, lost = _keyed(marker, frames, timing.fps)
        if space is not None:
            positions[:, number] = places @ space[:3, :3].T + space[:3, 3]
        positions[lost, number] = np.nan
    return Paths(tuple(marker.name for marker in markers), timing, positions)


def _space(marker: Marker) -> Array | None:
    """From its location to the world. None if only playing it tells."""
    owner = marker.owner
    if not _follows_its_keys(owner):
        return None
    if not marker.bone:
        return _placement(owner) @ np.array(Matrix.Translation(owner.delta_location))
    own = owner.pose.bones[marker.bone]
    if own.constraints or any(not c.data_path.startswith("pose.") for c in _curves(owner)):
        return None
    rest = own.bone.matrix_local
    rest = rest if own.bone.use_local_location else Matrix.Translation(rest.translation)
    return _placement(owner) @ np.array(owner.matrix_basis @ rest)


def _curves(owner: Object, *paths: str) -> list[FCurve]:
    data = owner.animation_data
    curves = Slot.of(data, owner).curves() if data and data.action else []
    return [c for c in curves if (not paths or c.data_path in paths) and keys.is_playing(c)]


def _follows_its_keys(owner: Object) -> bool:
    """Whether its place in the world can be worked out from its location curves alone."""
    data, parent = owner.animation_data, owner.parent
    if owner.constraints or mixes.playing_tracks(owner) or _curves(owner, "delta_location"):
        return False
    if data and (data.drivers or data.action_influence < 1):
        return False
    return not parent or (
        owner.parent_type == "OBJECT" and not _curves(parent) and _follows_its_keys(parent)
    )


def _timing(markers: list[Marker]) -> Timing:
    """That of their keys; else of their parents' keys; else the scene's frames."""
    keyed, scene = {(marker.owner, marker.path) for marker in markers}, bpy.context.scene
    while keyed:
        curves = [curve for owner, path in keyed for curve in _curves(owner, path)]
        if curves := [each for each in curves if each.keyframe_points or each.sampled_points]:
            return find_timing(curves, scene_fps())
        keyed = {(owner.parent, "location") for owner, _ in keyed if owner.parent}
    return Timing(scene.frame_start, 1.0, scene.frame_end - scene.frame_start + 1, scene_fps())


def _keyed(marker: Marker, frames: Array, fps: float) -> tuple[Array, Array]:
    """Its location (frames, 3), and the frames in which it is lost."""
    places = np.tile(marker.owner.path_resolve(marker.path)[:], (len(frames), 1))
    lost = np.zeros(len(frames), bool)
    for curve in _curves(marker.owner, marker.path):
        found = keys.read_keys(curve)
        found[~np.isfinite(found)] = np.nan
        plain = len(found) and not curve.modifiers
        values = keys.sample(curve, found, frames) if plain else keys.evaluate(curve, frames)
        places[:, curve.array_index] = values
        if plain:
            lost |= _unkeyed(found, frames, fps)
    # Importers put a marker that is not seen on the origin, or hide it.
    if (on_origin := ~places.any(axis=1)).any() and not on_origin.all():
        lost |= on_origin
    for curve in _curves(marker.owner, "hide_viewport", "hide_render"):
        if not (is_hidden := keys.evaluate(curve, frames) > 0.5).all():
            lost |= is_hidden
    lost |= ~np.isfinite(places).all(axis=1)
    return np.where(lost[:, None], 0, places), lost


def _unkeyed(found: Array, frames: Array, fps: float) -> Array:
    """Holes in a tracker's even keys. An animator's sparse keys have none."""
    steps = np.diff(found[:, 0])
    if len(found) < FEWEST_KEYS:
        return np.zeros(len(frames), bool)
    usual = np.percentile(steps, 25, method="lower")
    if usual > fps / SLOWEST_CAPTURE or np.mean(steps < HOLE * usual) < EVEN:
        return np.zeros(len(frames), bool)
    holes = (steps > HOLE * usual) & ~(np.abs(np.diff(found[:, 1])) <= LONGEST_HOLD)
    inside = np.concatenate([[True], holes, [True]])[np.searchsorted(found[:, 0], frames)]
    return inside & ~keys.nearest_keys(found, frames)[1]


def _played(markers: list[Marker], frames: Array) -> Array:
    def place(marker: Marker) -> tuple[float, ...]:
        world = marker.owner.matrix_world
        if marker.bone:
            return (world @ marker.owner.pose.bones[marker.bone].head)[:]
        return world.translation[:]

    rows = []
    with playback.stepping() as go:
        for frame in frames.round(4).tolist():
            go(frame)
            rows.append([place(marker) for marker in markers])
    return np.array(rows)
