"""Reading the body of a `ShownRig` from what Blender shows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..algorithms.controls import posing
from ..algorithms.controls.posing import Pose
from ..algorithms.motion import rotations
from ..algorithms.motion.decomposing import turns_and_scales
from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.numerics.arrays import Array
from .controls import ShownRig
from .mixes import Mix
from .rig import KINDS, BoneSetup, Curves, Rig, from_quats
from .slots import Slot
from .timing import Timing
from .watching import Seen, watching

STILL = 1e-5  # what Blender's single precision makes of a channel that does not move


def read(
    armature: Object, rig: ShownRig, played: Slot | Mix, keyed: Curves, timing: Timing
) -> Curves:
    """The curves that the rig shows, where `keyed` are those of its own channels."""
    curves, mechanism = dict(keyed), rig.mechanism
    bones = posing.watched(mechanism) if mechanism else set()
    with watching(armature, rig.whole, played, modifiers=isinstance(played, Mix)) as watch:
        seen = watch(timing.frames(), names_of(rig.whole, bones))
    if mechanism:
        motion = posing.body_motion(mechanism, poses_of(rig.whole, seen, bones), timing.rate)
        moved = {mechanism.serves.get(bone) for bone, kind in keyed if kind == "rotation"}
        curves = {channel: values for channel, values in keyed.items() if channel[0] == OBJECT}
        for channel in (channel for channel in rig.channels() if channel[0] != OBJECT):
            values = motion.arrays()[KINDS.index(channel[1])][:, channel[0]]
            least = 2 * STILL * (mechanism.extent if channel[1] == "translation" else 1)
            is_posed = not np.abs(values - rig.resting(channel)).max() < least
            if is_posed or (channel[1] == "rotation" and channel[0] in moved):
                curves[channel] = _continuous(values) if channel[1] == "rotation" else values
    if rig.rides:
        curves |= {(OBJECT, kind): v for kind, v in zip(KINDS, parts(seen.world), strict=True)}
    return curves


def _continuous(quats: Array) -> Array:
    """Also across NaN."""
    quats, valid = quats.copy(), np.isfinite(quats).all(axis=1)
    quats[valid] = from_quats(quats[valid], "QUATERNION", rotations.IDENTITY)
    return quats


def parts(matrices: Array) -> tuple[Array, Array, Array]:
    """Rotations, translations and scales. Shear, which keys cannot hold, is dropped."""
    turns, scales = turns_and_scales(matrices[:, :3, :3])
    return turns, matrices[:, :3, 3], scales


def object_matrices(motion: Motion) -> Array:
    own = np.tile(np.eye(4), (len(motion), 1, 1))
    turns, shifts, scales = (values[:, OBJECT] for values in motion.arrays())
    own[:, :3, :3], own[:, :3, 3] = rotations.to_matrix(turns) * scales[:, None], shifts
    return own


def names_of(whole: Rig, bones: Iterable[int]) -> list[str]:
    return [whole.skeleton.names[bone] for bone in bones if bone != OBJECT]


def poses_of(whole: Rig, seen: Seen, bones: Iterable[int]) -> dict[int, Pose]:
    found = {**seen.bones, "": np.broadcast_to(np.eye(4), seen.world.shape)}
    matrices = {bone: found[whole.skeleton.names[bone]].astype(float) for bone in bones}
    return {bone: Pose.of(each[:, :3, :3], each[:, :3, 3]) for bone, each in matrices.items()}


def as_posed(armature: Object, rig: ShownRig) -> ShownRig:
    """The rig whose channels rest in the pose that the armature shows now."""
    if not rig.mechanism:
        return rig
    bones, world = posing.watched(rig.mechanism), np.eye(4)[None]
    now = {n: np.array([armature.pose.bones[n].matrix]) for n in names_of(rig.whole, bones)}
    pose = posing.body_motion(rig.mechanism, poses_of(rig.whole, Seen(world, world, now), bones), 1)
    rows = zip(*(values[0, 1:].tolist() for values in pose.arrays()), strict=True)
    setups = [BoneSetup("QUATERNION", tuple(a), tuple(b), tuple(c)) for a, b, c in rows]
    return replace(rig, bones=(rig.bones[OBJECT], *setups))
