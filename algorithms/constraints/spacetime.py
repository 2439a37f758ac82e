"""Space-time constraints, after Gleicher (1997): goals over ranges of time, solved together.

The change is a spline that is added to the motion, and as small and smooth as the goals allow.
Planted feet stay, the trunk stays over them, and in a flight the centre of mass stays on an arc.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.joints import Joints, find_joints
from ..body.mass import mass_point
from ..feet.contacts import Contacts
from ..feet.foot_constraints import stances
from ..ik.goals import FIRM, Reach
from ..ik.solver import solve
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion, concatenate
from ..numerics.arrays import length
from ..numerics.progress import Progress, silent, stage
from .demands import Avoid, Pin, carried
from .displacement import poses_at
from .fitter import Fitter
from .flight import find_flights
from .obstacles import Outline, depths_in
from .warp import Key, warp

Demand = Key | Pin | Avoid


@dataclass(frozen=True)
class Miss:
    distance: float  # at its worst
    sample: float
    in_flight: bool


@dataclass(frozen=True, eq=False)
class Fitted:
    motion: Motion
    misses: tuple[Miss, ...]  # one for each demand
    slip: float  # the furthest that a planted foot was dragged


def meet(
    motion: Motion,
    anatomy: Anatomy,
    demands: Sequence[Demand],
    contacts: Contacts | None = None,
    progress: Progress = silent,
) -> Fitted:
    """Warp keys are met first, and held while the others are solved."""
    keys = [each for each in demands if isinstance(each, Key)]
    ranged = [each for each in demands if not isinstance(each, Key)]
    share = 0.2 * bool(keys) if ranged else 1.0
    warped = warp(motion, anatomy, keys, contacts, stage(progress, 0, share))
    planted, rate = stances(motion, anatomy, contacts), motion.rate
    joints = _main_joints(motion, anatomy, [each.bone for each in demands])
    outline, result, dragged = Outline.of(motion, anatomy, joints.free), warped.motion, warped.slip
    given = forward(motion) if any(each.carrier is not None for each in ranged) else None
    if ranged:
        for key in keys:
            at = round(key.time * rate)
            place = forward(result.cut(at, at + 1)).heads[:, key.bone]
            ranged.append(Pin(key.bone, at, key.falloff, place))
        fitter = Fitter(result, anatomy, joints, outline, planted)
        result, slipped = _fitted(fitter, ranged, stage(progress, share, 0.7 if given else 1))
        dragged = max(dragged, slipped)
    poses = forward(result)
    if given:
        # What the body carries has moved with it. Once more, with the carriers held.
        chains = (motion.skeleton.chain(e.carrier) for e in ranged if e.carrier is not None)
        free = set(range(len(motion.skeleton))).difference(*chains)
        fitter = Fitter(result, anatomy, joints.only(free), outline, planted)
        ranged = [carried(each, given, poses) for each in ranged]
        result, slipped = _fitted(fitter, ranged, stage(progress, 0.7, 1))
        for pin in (each for each in ranged if isinstance(each, Pin)):
            result = _brought_within_reach(result, anatomy, pin)
        poses, dragged = forward(result), max(dragged, slipped)
        demands = [e if isinstance(e, Key) else carried(e, given, poses) for e in demands]
    flights = find_flights(mass_point(anatomy).path(poses), anatomy, planted, rate)
    misses = []
    for each in demands:
        distance, worst = _miss(each, result, poses, outline)
        misses.append(Miss(distance, worst, any(f.take_off <= worst <= f.landing for f in flights)))
    return Fitted(result, tuple(misses), dragged)


def _fitted(
    whole: Fitter, demands: Sequence[Pin | Avoid], progress: Progress
) -> tuple[Motion, float]:
    """Each piece between hard cuts alone. Also gives the furthest that a foot was dragged."""
    parts, count = [], len(whole.source)
    for first, stop in ground_plane.pieces(whole.source, whole.anatomy):
        fitter = replace(
            whole, source=whole.source.cut(first, stop), planted=whole.planted[first:stop]
        )
        within = [own for each in demands if (own := _within(each, first, stop))]
        parts.append(fitter.fit(within, stage(progress, first / count, stop / count)))
    return concatenate([part for part, _ in parts]), max(slipped for _, slipped in parts)


def _brought_within_reach(motion: Motion, anatomy: Anatomy, pin: Pin) -> Motion:
    """The hand that holds the place comes the rest of the way."""
    arms = (arm for arm in anatomy.arms if arm.end in motion.skeleton.chain(pin.carrier or 0))
    if not (arm := next(arms, None)) or arm.upper in motion.skeleton.chain(pin.bone):
        return motion
    heads, weights = forward(motion).heads, np.zeros(len(motion))
    places, weights[pin.span] = heads[:, arm.end].copy(), FIRM
    places[pin.span] += heads[pin.span, pin.bone] - pin.places
    return solve(motion, [Reach(arm, places, weights=weights, calm=0.0)])


def _main_joints(motion: Motion, anatomy: Anatomy, asked: Sequence[int]) -> Joints:
    """Fingers and faces are carried along, unless a demand names them."""
    skeleton, bones = motion.skeleton, set(range(len(motion.skeleton)))
    for end in (anatomy.head, *(limb.end for limb in (*anatomy.arms, *anatomy.legs))):
        bones -= set(skeleton.subtree(end)[1:]) if end else set()
    return find_joints(motion, anatomy).only(bones.union(*map(skeleton.chain, asked)))


def _within(demand: Pin | Avoid, first: int, stop: int) -> Pin | Avoid | None:
    """The demand on the samples from `first` to `stop`, counted from there."""
    if demand.span.stop <= first or demand.first >= stop:
        return None
    rows, start = slice(max(first - demand.first, 0), stop - demand.first), demand.first - first
    demand = replace(demand, first=max(start, 0))
    if isinstance(demand, Avoid):
        return replace(demand, normals=demand.normals[rows], offsets=demand.offsets[rows])
    turned = None if demand.rotations is None else demand.rotations[rows]
    return replace(demand, places=demand.places[rows], rotations=turned)


def _miss(demand: Demand, motion: Motion, poses: Poses, outline: Outline) -> tuple[float, float]:
    if isinstance(demand, Key):
        at = min(demand.time * motion.rate, len(motion) - 1)
        head = forward(poses_at(motion, np.array([at]))).heads[0, demand.bone]
        return float(length(head - demand.target)), at
    if isinstance(demand, Pin):
        misses = length(poses.heads[demand.span, demand.bone] - demand.places)
    else:
        misses = depths_in(demand, outline, poses).min(axis=2).max(axis=1).clip(0)
    return float(misses.max()), float(demand.first + misses.argmax())
