"""The demo's figure on known ground: stairs, slopes, a chair, the floor itself, and in shoes."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.figure import SKELETON
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.feet.soles import Skin
from smooth_and_segment.algorithms.ik.solver import reach
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward, world_rotations
from smooth_and_segment.algorithms.motion.model import Motion
from smooth_and_segment.algorithms.numerics.arrays import ease, length
from smooth_and_segment.algorithms.numerics.filters import blur

X, Y, Z = np.eye(3)
RATE = 30.0
WALK = perform(["walk"], RATE)
BODY = find_anatomy(WALK)


@cache
def performed(*script, rate=RATE):
    return perform(script, rate)


def joints(motion):
    return forward(motion).heads[:, 1:]


def apart(a, b):
    """(frames,): the mean distance between the joints, once the two start in one place."""
    gaps = joints(a) - joints(b)
    return length(gaps - np.median(gaps, axis=(0, 1)) * (1, 1, 0)).mean(axis=1)


def shifted(motion, shift):
    return ground_plane.carried(motion, BODY, np.asarray(shift, float))


def tilted(motion, degrees, axis=X):
    return ground_plane.tipped(motion, BODY, rotations.about(axis, np.radians(degrees)), 0 * Z)


def wandering(motion, deviations, seconds=0.5, seed=0):
    white = np.random.default_rng(seed).normal(size=(len(motion) + 400, 3))
    wander = blur(white, seconds * motion.rate)[200:-200]
    return shifted(motion, (wander - wander.mean(axis=0)) / wander.std(axis=0) * deviations)


def pitched(motion, degrees):
    """With the toes of both feet pointing down by that much more."""
    quats, rest = motion.rotations.copy(), world_rotations(Motion.at_rest(motion.skeleton))[0]
    for leg in BODY.legs:
        axis = rotations.rotate(rotations.inverse(rest[leg.end]), X)
        turn = rotations.about(axis, np.radians(degrees))
        quats[:, leg.end] = rotations.multiply(quats[:, leg.end], turn)
    return replace(motion, rotations=quats)


def climbing(height_at, walk=WALK):
    """The walk over ground whose height is a function of the distance along -Y, or of the step."""
    poses, rises = forward(walk), []
    for leg in BODY.legs:
        ball = poses.heads[:, leg.toe]
        still = np.flatnonzero(length(np.gradient(ball, axis=0)) * walk.rate < 0.3)
        rise = np.interp(np.arange(len(walk)), still, height_at(-ball[still, 1]))
        rises.append(rise)
    lowest = np.minimum(*rises)
    result = shifted(walk, (blur(lowest, 0.1 * walk.rate, "held") - 0.04)[:, None] * Z)
    for leg, rise in zip(BODY.legs, rises, strict=True):
        ball, ankle = poses.heads[:, leg.toe], poses.heads[:, leg.end]
        grade = (height_at(0.1 - ball[:, 1]) - height_at(-0.1 - ball[:, 1])) / 0.2
        turn = rotations.about(X, -np.arctan(grade) * (height_at not in (stairs, shallow_stairs)))
        ankle = ball + rotations.rotate(turn, ankle - ball) + rise[:, None] * Z
        result = reach(
            result, leg, ankle, rotations.multiply(turn, world_rotations(walk)[:, leg.end])
        )
    return result


def stairs(distances):
    return 0.17 * np.clip(np.round(distances / 0.62) - 1, 0, 5)


def shallow_stairs(distances):
    return stairs(distances) * 0.13 / 0.17


def mesh_of(height_at, step=0.05):
    """Triangles (count, 3, 3) of the same ground."""
    edges = np.arange(-2, 12, step)
    rows = np.stack([np.c_[0 * edges + x, -edges, height_at(edges)] for x in (-3, 3)], axis=1)
    first, second = rows[:-1], rows[1:]
    return np.vstack([np.hstack([first, second[:, :1]]), np.hstack([second, first[:, 1:]])])


def _through(poses, seconds):
    """Standing, each pose for a while, and standing again. A pose turns bones about X."""
    keys = [{}, {}, *(pose for pose in poses for _ in range(2)), {}, {}]
    times = np.arange(round(seconds * RATE)) / (seconds * RATE) * (len(keys) - 1)
    index, share = times.astype(int), ease(times % 1)
    motion = Motion.at_rest(SKELETON, RATE, len(times)).map(np.array)
    rest = world_rotations(Motion.at_rest(SKELETON))[0]
    for bone, name in enumerate(SKELETON.names):
        angles = np.radians([key.get(name.partition(".")[0], 0) for key in keys])
        axis = rotations.rotate(rotations.inverse(rest[bone]), X)
        turns = angles[index] + share * (angles[index + 1] - angles[index])
        motion.rotations[:, bone] = rotations.about(axis, turns)
    return motion


def _resting_on_floor(motion):
    """Its lowest part is at zero, and its left ball stays in one place."""
    poses, feet = forward(motion), [b for leg in BODY.legs for b in (leg.end, leg.toe)]
    flesh = np.where(np.isin(np.arange(len(SKELETON)), feet), 0.02, 0.05)
    lowest = (poses.heads[..., 2] - flesh)[:, 1:].min(axis=1)
    return shifted(motion, -poses.heads[:, BODY.legs[0].toe] * (1, 1, 0) - lowest[:, None] * Z)


SITTING = {"Thigh": -90, "Shin": 90}
KNEELING = {"Hips": 85, "Thigh": -85, "Shin": 105, "Foot": -35, "Toe": -70}
ON_ALL_FOURS = KNEELING | {"UpperArm": -85, "Hand": -90}
KNEES_UP = {"Hips": -90, "Thigh": -45, "Shin": 95, "Foot": 40}
LYING = {"Hips": -90}
LEGS_UP = {"Hips": -90, "Thigh": -70, "Shin": 70}


def posed(*poses):
    return _resting_on_floor(_through(poses, 5.0 + 2 * len(poses)))


def lying_down():
    return posed(SITTING, KNEES_UP, LYING, LEGS_UP, KNEES_UP, SITTING)


def shoes(sole=0.0):
    """A box around each foot, and one around its toes, whose underside is `sole` below zero."""
    vertices, weights = [], []
    for leg, x in zip(BODY.legs, (0.09, -0.09), strict=True):
        for bone, ends in ((leg.end, (0.06, -0.135)), (leg.toe, (-0.135, -0.21))):
            corners = list(product((x - 0.04, x + 0.04), ends, (-sole, 0.05)))
            vertices += corners
            weights += [np.eye(len(SKELETON))[bone]] * len(corners)
    return Skin.bound(forward(Motion.at_rest(SKELETON)), np.array(vertices), np.array(weights))
