"""Keying the controls of a `ShownRig` until Blender shows a motion of its body."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ..algorithms.controls.mechanism import Mechanism
from ..algorithms.controls.posing import Pose, Posing
from ..algorithms.keys.splines import Keys, every_sample
from ..algorithms.keys.thinning import thin
from ..algorithms.motion import rotations
from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.numerics.arrays import Array, length
from . import playback
from .bodies import STILL, names_of, object_matrices, parts, poses_of
from .controls import ShownRig
from .rig import KINDS, Channel, Curves, Rig, from_quats, to_quats
from .slots import Slot
from .timing import Timing
from .units import length_text
from .watching import Watch, watching

ALLOWED = 1e-3  # of the rig's extent: under 2 mm on a person
SETTLED = 2e-4  # radians, or extents: a control that another pass would move less is in its place
PASSES = 6  # each settles one more constraint in a row; Rigify has two

Put = Callable[[Curves, Mapping[Channel, tuple[Keys, ...]]], None]


@dataclass(frozen=True, eq=False)
class Order:
    """What an action is to show."""

    rig: ShownRig
    motion: Motion
    timing: Timing
    changed: Curves  # it shows the other channels already
    tolerance: float  # in the world, for few Bezier keys; 0 gives a key on each sample


def write(armature: Object, slot: Slot, order: Order, put: Put) -> tuple[str, ...]:
    """`put` writes keys into the action. Gives a warning where the rig does not show the motion."""
    rig, frames = order.rig, order.timing.frames()
    own = {c: values for c, values in order.changed.items() if c[0] == OBJECT or not rig.mechanism}
    with watching(armature, rig.whole, slot, modifiers=False) as watch:
        if rig.rides and any(bone == OBJECT for bone, _ in own):
            own |= _under_parent(rig.whole, order.motion, watch(frames, ()).above)
        if not (rig.mechanism and (bones := _to_pose(rig.mechanism, order.changed))):
            put(own, {})
            return ()
        own |= _helpers_at_rest(armature, rig.whole, rig.mechanism, slot, bones, len(frames))
        solver = Posing(rig.mechanism, order.motion, bones)
        curves, misses = _settle(rig.whole, solver, frames, watch, put, own)
        allowed = ALLOWED * rig.mechanism.extent
        if order.tolerance:
            tolerance = order.tolerance / _size(order.motion)
            misses = _thin(rig.whole, solver, frames, watch, put, curves, misses, tolerance)
            allowed += tolerance
    return _warnings(order, np.nan_to_num(misses, nan=rig.mechanism.extent), allowed)


def first_guess(rig: ShownRig, motion: Motion, channels: Collection[Channel]) -> Curves:
    """The rig's own channels for a preview, which Blender has no time to check."""
    curves = {c: rig.to_values(motion, c) for c in channels if c[0] == OBJECT or not rig.mechanism}
    if rig.rides:
        curves |= _under_parent(rig.whole, motion, rig.whole.skeleton.placement)
    if rig.mechanism:
        solver = Posing(rig.mechanism, motion, _to_pose(rig.mechanism, channels))
        curves |= _control_curves(rig.whole, rig.mechanism, solver.values())
    return curves


def _under_parent(whole: Rig, motion: Motion, above: Array) -> dict[Channel, Array]:
    own = parts(np.linalg.pinv(above) @ object_matrices(motion))
    alone = Motion(whole.skeleton, motion.rate, 0, *(values[:, None] for values in own))
    return {(OBJECT, kind): whole.to_values(alone, (OBJECT, kind)) for kind in KINDS}


def _to_pose(mechanism: Mechanism, changed: Collection[Channel]) -> set[int]:
    """All bones but the unchanged ones that only ride on a limb, such as a fist."""
    skeleton, bones = mechanism.skeleton, {bone for bone, _ in changed} - {OBJECT}
    if not bones:
        return bones
    ends = (end for limb in mechanism.limbs for end in skeleton.children()[limb.last])
    riding = {bone for end in ends for bone in skeleton.subtree(end)[1:]}
    riding -= {bone for bone, count in mechanism.control_counts().items() if count > 1}
    bones |= set(range(1, len(skeleton))) - riding
    return {above for bone in bones for above in skeleton.chain(bone)[1:]}


def _helpers_at_rest(
    armature: Object, whole: Rig, mechanism: Mechanism, slot: Slot, bones: set[int], count: int
) -> dict[Channel, Array]:
    """What further controls add to these bones, as a heel roll does, is in their motion now."""
    slots = (slot, *playback.playing_slots(armature))
    animated = {curve.data_path for each in slots for curve in each.curves()}
    served = [control for control, bone in mechanism.serves.items() if bone in bones]
    above = mechanism.wiring.upstream(*served, *(mechanism.shown_by[bone] for bone in bones))
    rest, curves = Motion.at_rest(whole.skeleton), {}
    for bone in (b for b in above if not (mechanism.wiring.bones[b].is_locked or b in served)):
        mode = whole.bones[bone].mode
        for kind, values in zip(KINDS, rest.arrays(), strict=True):
            now, values = whole.resting((bone, kind))[None], values[:, bone]
            is_posed = not np.allclose(to_quats(now, mode) if kind == "rotation" else now, values)
            if is_posed or whole.path((bone, kind)) in animated:
                values = _rotation(values, mode) if kind == "rotation" else values
                curves[bone, kind] = np.tile(values, (count, 1))
    return curves


def _rotation(quats: Array, mode: str) -> Array:
    near = {"QUATERNION": rotations.IDENTITY, "AXIS_ANGLE": np.eye(4)[2]}.get(mode, np.zeros(3))
    return from_quats(quats, mode, near)


def _control_curves(whole: Rig, mechanism: Mechanism, values: Mapping[int, Pose]) -> Curves:
    curves = {}
    for control, pose in values.items():
        setup, turn = whole.bones[control], whole.skeleton.rest_rotations[control]
        if mechanism.turns(control):
            curves[control, "rotation"] = _steadied(_rotation(pose.turns, setup.mode), 1)
        if mechanism.wiring.bones[control].moves:
            shifts = pose.heads if setup.local_location else rotations.rotate(turn, pose.heads)
            curves[control, "translation"] = _steadied(shifts, mechanism.extent)
        if mechanism.is_root(control) or control in mechanism.stretchers():
            curves[control, "scale"] = _steadied(np.tile(pose.scales, 3), 1)
    return curves


def _steadied(values: Array, unit: float) -> Array:
    """So that a control which only holds still gets two keys."""
    if np.ptp(values, axis=0).max() < STILL * unit:
        return np.tile((values.mean(axis=0) / unit).round(5) * unit, (len(values), 1))
    return values


def _settle(
    whole: Rig, solver: Posing, frames: Array, watch: Watch, put: Put, others: Curves
) -> tuple[Curves, Array]:
    """Each pass plays only the frames whose keys have changed. Gives the keys, and the misses."""
    mechanism, bones, values = solver.mechanism, solver.watched(), solver.values()
    put({**others, **(curves := _control_curves(whole, mechanism, values))}, {})
    seen = watch(frames, names_of(whole, bones))
    for done in range(PASSES):
        solver.learn(values, poses_of(whole, seen, bones))
        better, change = solver.values(), np.zeros(len(frames))
        for control, new in better.items():
            turned = rotations.angle_between(new.turns, values[control].turns)
            moved = length(new.heads - values[control].heads) / mechanism.extent
            grown = np.abs(new.scales - values[control].scales)[:, 0] / 2
            change = np.max([change, turned, moved, grown], axis=0)
        if not (again := change > SETTLED).any():
            if done:
                break
            continue  # the limbs are looked at from the second pass on
        values = {bone: values[bone].with_frames(again, new) for bone, new in better.items()}
        put(curves := _control_curves(whole, mechanism, values), {})
        for name, matrices in watch(frames[again], seen.bones).bones.items():
            seen.bones[name][again] = matrices
    return curves, solver.misses(poses_of(whole, seen, bones))


def _thin(
    whole: Rig,
    solver: Posing,
    frames: Array,
    watch: Watch,
    put: Put,
    curves: Curves,
    before: Array,
    tolerance: float,
) -> Array:
    """Fits Bezier keys, and tightens the fit wherever the body strays. Gives the misses."""
    mechanism, bones = solver.mechanism, solver.watched()
    dense = {channel: every_sample(np.ascontiguousarray(v.T)) for channel, v in curves.items()}
    strictness = {control: np.full(len(frames), 1 / tolerance) for control, _ in curves}
    blamed = set(strictness)
    for _ in range(PASSES):
        splines = {}
        for control, kind in (channel for channel in curves if channel[0] in blamed):
            lever = 1 if kind == "translation" else 2 * mechanism.reach(control)
            every = dense[control, kind]
            keys = thin(every, np.tile(lever * strictness[control], (len(every.values), 1)))
            rows = zip(keys.values, keys.slopes, strict=True)
            splines[control, kind] = tuple(Keys(keys.samples, *row) for row in rows)
        put({}, splines)
        misses = solver.misses(poses_of(whole, watch(frames, names_of(whole, bones)), bones))
        strays = misses > before + tolerance
        where: dict[int, Array] = {}
        for bone in np.flatnonzero(strays.any(axis=0)):
            for control in mechanism.wiring.upstream(mechanism.shown_by[bone]).keys() & strictness:
                where[control] = where.get(control, False) | strays[:, bone]
        if not (blamed := set(where)):
            break
        for control, chosen in where.items():
            strictness[control][np.convolve(chosen, np.ones(3))[1:-1] > 0] *= 4
    return misses


def _size(motion: Motion) -> float:
    """The armature's unit, in the world."""
    placed = motion.skeleton.placement @ object_matrices(motion)
    return float(np.cbrt(np.abs(np.linalg.det(placed)).max()))


def _warnings(order: Order, misses: Array, allowed: float) -> tuple[str, ...]:
    if not (wrong := (misses > allowed).any(axis=1)).any():
        return ()
    sample, bone = np.unravel_index(misses.argmax(), misses.shape)
    distance = length_text(misses.max() * _size(order.motion))
    return (
        f"The rig's controls cannot give the pose on {wrong.sum():,} of {len(misses):,} frames: "
        f'"{order.rig.skeleton.names[bone]}" is off by up to {distance}, at frame '
        f"{order.timing.frames()[sample]:.0f}",
    )
