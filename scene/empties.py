"""Reading the paths of animated empties, with the gaps that their keys show."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import keys, mixes, playback
from .armatures import _placement
from .slots import Slot
from .timing import FEWEST_KEYS, SLOWEST_CAPTURE, Timing, find_timing, scene_fps

HOLE = 1.5  # times the usual time between keys
EVEN = 0.6  # the share of a tracker's keys that follow the one before in the usual time
LONGEST_HOLD = 1e-6  # scene units between the keys around a hole that is only a hold


@dataclass(frozen=True, eq=False)
class Paths:
    names: tuple[str, ...]
    timing: Timing
    positions: Array  # (samples, empties, 3) in the world; NaN in gaps


def moving_empties(collection: str) -> list[Object]:
    """Those of the collection and of the collections in it."""
    if not collection:
        raise UserError("No collection is chosen: choose the one that holds the markers")
    if collection not in bpy.data.collections:
        raise UserError(f'There is no collection "{collection}": choose the one with the markers')
    empties = [
        each
        for each in bpy.data.collections[collection].all_objects
        if each.type == "EMPTY" and (_curves(each, "location") or not _follows_its_keys(each))
    ]
    if not empties:
        raise UserError(f'"{collection}" has no animated empties: move the markers into it')
    limits.JOINTS.check(len(empties), f'"{collection}"')
    return sorted(empties, key=lambda empty: empty.name)


def read_paths(empties: list[Object], bones: int) -> Paths:
    """`bones` is the size of the rig that they are for, which counts towards the limits."""
    timing = _timing(empties)
    if timing.count < 2:
        raise UserError("The markers have only one frame: choose markers that move")
    limits.check_take(timing.count, max(bones, len(empties)), "The markers' animation")
    frames = timing.frames()
    positions = np.empty((timing.count, len(empties), 3))
    driven = [number for number, empty in enumerate(empties) if not _follows_its_keys(empty)]
    if driven:
        positions[:, driven] = _played([empties[number] for number in driven], frames)
    for number, empty in enumerate(empties):
        places, lost = _keyed(empty, frames, timing.fps)
        if number not in driven:
            space = _placement(empty)
            positions[:, number] = (places + empty.delta_location) @ space[:3, :3].T + space[:3, 3]
        positions[lost, number] = np.nan
    return Paths(tuple(empty.name for empty in empties), timing, positions)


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


def _timing(empties: list[Object]) -> Timing:
    """That of their keys; else of their parents' keys; else the scene's frames."""
    owners, scene = empties, bpy.context.scene
    while owners:
        curves = [curve for owner in owners for curve in _curves(owner, "location")]
        if curves := [each for each in curves if each.keyframe_points or each.sampled_points]:
            return find_timing(curves, scene_fps())
        owners = list({owner.parent for owner in owners if owner.parent})
    return Timing(scene.frame_start, 1.0, scene.frame_end - scene.frame_start + 1, scene_fps())


def _keyed(empty: Object, frames: Array, fps: float) -> tuple[Array, Array]:
    """Its location (frames, 3), and the frames in which it is lost."""
    places, lost = np.tile(empty.location[:], (len(frames), 1)), np.zeros(len(frames), bool)
    for curve in _curves(empty, "location"):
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
    for curve in _curves(empty, "hide_viewport", "hide_render"):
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


def _played(empties: list[Object], frames: Array) -> Array:
    rows = []
    with playback.stepping() as go:
        for frame in frames.round(4).tolist():
            go(frame)
            rows.append([empty.matrix_world.translation[:] for empty in empties])
    return np.array(rows)
