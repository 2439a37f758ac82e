"""Keeping knees and elbows from bending the wrong way."""

from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import Limb
from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, unit

SAMPLES = 1000  # poses from which a hinge's axis is learnt
CLEAR_BEND = np.radians(20)  # which a tenth of the poses must reach, to show the right way
AGREEMENT = 0.6  # of the bends' axes, below which the joint is no hinge in this rig
GIVE = np.radians(3)  # by which a joint may still pass straight
FOLDED = np.radians(-120)  # beyond it, a joint has folded fully the right way


@dataclass(frozen=True, eq=False)
class Hinge:
    limb: Limb
    axis: Array  # in the upper bone's space; the right way to bend is a positive turn about it


def find_hinges(motion: Motion, anatomy: Anatomy) -> list[Hinge]:
    """The right way is the way in which the joint mostly bends. A biped's knees point ahead."""
    poses = forward(motion.thinned(SAMPLES))
    hinges = []
    for limb in (*anatomy.legs, *anatomy.arms):
        upper, lower = _directions(poses, limb)
        normals = np.cross(upper, lower)
        bent = np.percentile(np.arctan2(length(normals), dot(upper, lower)), 90) >= CLEAR_BEND
        guesses = [normals] if bent else []
        if anatomy.is_biped and limb in anatomy.legs:
            guesses.append(np.cross(anatomy.facing(poses), -anatomy.up))
        for guess in guesses:
            own = np.einsum("fij,fj->fi", _axes(poses, limb.upper), guess)
            own *= length(own)[:, None]
            if length(own.sum(axis=0)) > AGREEMENT * length(own).sum():
                hinges.append(Hinge(limb, unit(own.sum(axis=0))))
                break
    return hinges


def bends(poses: Poses, hinge: Hinge) -> Array:
    """(frames,): the angle from straight, which is negative the wrong way."""
    upper, lower = _directions(poses, hinge.limb)
    axis = hinge.axis @ _axes(poses, hinge.limb.upper)
    return np.arctan2(dot(np.cross(upper, lower), axis), dot(upper, lower))


def limit_hinges(motion: Motion, hinges: list[Hinge]) -> Motion:
    """Eases each backward bend to almost straight. Other poses stay as they are."""
    if not hinges:
        return motion
    poses, quats = forward(motion), np.array(motion.rotations)
    for hinge in hinges:
        limb = hinge.limb
        axis, bend = hinge.axis @ _axes(poses, limb.upper), bends(poses, hinge)
        wrong = np.where(bend > FOLDED, np.minimum(bend, 0), 0)
        own_axis = np.einsum("fij,fj->fi", _axes(poses, limb.lower), axis)
        back = rotations.about(own_axis, GIVE * np.tanh(wrong / GIVE) - wrong)
        quats[:, limb.lower] = rotations.multiply(quats[:, limb.lower], back)
    return replace(motion, rotations=quats)


def _directions(poses: Poses, limb: Limb) -> Array:
    """(2, frames, 3): along the upper and the lower bone."""
    return unit(np.diff(limb.points(poses)[:, :3], axis=1)).swapaxes(0, 1)


def _axes(poses: Poses, bone: int) -> Array:
    """The bone's unit axes as rows (frames, 3, 3)."""
    return unit(poses.axes[:, bone].swapaxes(1, 2))
