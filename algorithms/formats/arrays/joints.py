"""Joint positions: their order, unit, up and handedness, found from the body that they form."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...body.roles import SIDES
from ...motion import limits, rotations
from ...motion.errors import UserError
from ...numerics.arrays import Array, dot, length, unit
from ..bvh.standing import USUAL_LEG, Y_AXIS
from ..tracks import PointTracks
from .keys import by_person, people_and_frames
from .layouts import COUNTS, LAYOUTS, Layout
from .stored import Stored
from .upright import find_up

# In legs, from hip to ankle: about midway between skeletons and trackers' joints.
ALONG = {
    **{("hip", "knee"): 0.5, ("knee", "ankle"): 0.5, ("hip", "shoulder"): 0.62},
    **{("shoulder", "elbow"): 0.34, ("elbow", "wrist"): 0.3},
}
ACROSS = {"hip": 0.22, "shoulder": 0.41}
# Of `_misfit`. benchmarks/sources.py prints how right and wrong orders score.
WORST_BODY, CLEARLY_BETTER = 0.42, 0.1
FLAT = 0.02  # legs: thinner than this along an axis are points in a picture
CENTRED = 0.15  # legs: hips that never get further from the origin are what it is fixed to
HUMANML3D_FEATURES = 263
LOST = 1e7  # beyond this, a value is a tracker's mark in any unit
SAMPLES = 300


@dataclass(frozen=True, eq=False)
class Joints:
    positions: Array  # (people, frames, joints, 3) in the file's unit and axes; NaN in gaps
    layout: Layout
    misfit: float
    count: int  # of the joints in the file, of which the layout may name fewer

    def sample(self, joint: str) -> Array:
        """(frames, 2, 3): the first person's left and right one."""
        return _pair(self.positions, self.layout, joint)

    @property
    def leg(self) -> float:
        """In the file's unit."""
        steps = np.diff([self.sample(joint) for joint in ("hip", "knee", "ankle")], axis=0)
        return float(np.nanmedian(length(steps), axis=(1, 2)).sum())


def _pair(positions: Array, layout: Layout, joint: str) -> Array:
    frames = positions[0, :: len(positions[0]) // SAMPLES + 1]
    return frames[:, [layout.names.index(f"{side}_{joint}") for side in SIDES]]


def readings(stored: Stored, name: str) -> list[Joints]:
    """Every way to take the array for joints, the best first."""
    found = []
    for positions in _arranged(stored, name):
        count = positions.shape[2]
        for layout in (each for each in LAYOUTS.values() if count in each.counts):
            own = _with_gaps(positions[:, :, : len(layout.names)], layout)
            if math.isfinite(misfit := _misfit(own, layout)):
                found.append(Joints(own, layout, misfit, count))
    return sorted(found, key=lambda each: each.misfit)


def _arranged(stored: Stored, name: str) -> Iterator[Array]:
    """As (people, frames, joints, 3). A fourth number is a confidence, and 0 marks a gap."""
    shape = stored.shape

    def values(leading: tuple[int, ...], joints: int) -> Array | None:
        if joints not in COUNTS or not (size := people_and_frames(leading)):
            return None
        limits.JOINTS.check(size[0] * min(joints, 33), name)
        limits.check_take(size[1], size[0] * joints, name)
        return stored.numbers()

    if shape[-1:] == (HUMANML3D_FEATURES,) and (found := values(shape[:-1], 22)) is not None:
        yield _from_features(by_person(found, len(shape) - 1))
    if shape and shape[-1] % 3 == 0 and (found := values(shape[:-1], shape[-1] // 3)) is not None:
        yield by_person(found.reshape(*shape[:-1], -1, 3), len(shape) - 1)
    if len(shape) < 2:
        return
    if shape[-1] in (3, 4) and (found := values(shape[:-2], shape[-2])) is not None:
        is_lost = (found[..., 3:] <= 0).any(axis=-1, keepdims=True) & (found[..., 3:] > 0).any()
        yield by_person(np.where(is_lost, np.nan, found[..., :3]), len(shape) - 2)
    is_time_last = len(shape) > 2 and shape[-2] == 3  # as MDM has it
    if is_time_last and (found := values(shape[:-3] + shape[-1:], shape[-3])) is not None:
        yield by_person(np.moveaxis(found, -1, -3), len(shape) - 2)


def _from_features(features: Array) -> Array:
    """HumanML3D's (Guo et al., 2022): half the turn, the step, the height, then local joints."""
    features = np.where(np.abs(features) < LOST, features, np.nan)
    steps = np.nan_to_num(np.pad(features[:, :-1, :3], ((0, 0), (1, 0), (0, 0))))
    heading = rotations.about(Y_AXIS, -2 * np.cumsum(steps[..., 0], axis=1))
    ground = np.cumsum(rotations.rotate(heading, steps[..., [1, 0, 2]] * (1, 0, 1)), axis=1)
    local = (features[..., 1:67] * np.r_[0, 0, 1, np.ones(63)]).reshape(*steps.shape[:2], 22, 3)
    local[:, :, 0] = local[:, :, 0, [0, 2, 1]]
    return rotations.rotate(heading[:, :, None], local) + ground[:, :, None]


def _with_gaps(positions: Array, layout: Layout) -> Array:
    """A joint on the origin was not seen, but for a pelvis that the others are measured from."""
    is_set = (positions != 0).any(axis=-1)
    if layout.names[0] == "pelvis":
        is_set[..., 0] = is_set.any(axis=-1)
    is_real = is_set & (np.abs(positions) < LOST).all(axis=-1)
    return np.where(is_real[..., None], positions, np.nan)


def _misfit(positions: Array, layout: Layout) -> float:
    """How far the limbs are from a person's proportions, plus how much their lengths vary.

    Both are in natural logarithms. It is infinite where a limb is never seen.
    """
    spans = []
    for (top, bottom), usual in ALONG.items():
        spans += list(
            length(_pair(positions, layout, top) - _pair(positions, layout, bottom)).T / usual
        )
    for joint, usual in ACROSS.items():
        spans.append(length(np.diff(_pair(positions, layout, joint), axis=1))[:, 0] / usual)
    logs = [np.log(span[span > 0]) for span in spans]
    if not all(map(len, logs)):
        return math.inf
    usual_logs = [np.median(each) for each in logs]
    varying = [np.abs(each - usual).mean() for each, usual in zip(logs, usual_logs, strict=True)]
    return float(np.std(usual_logs) + np.mean(varying))


def is_flat(joints: Joints) -> bool:
    """As a detector's pixels are, with their confidence for a third number."""
    ends = np.hstack([joints.sample(joint) for joint in ("wrist", "ankle", "knee", "shoulder")])
    extents = np.fmax.reduce(ends, axis=(0, 1)) - np.fmin.reduce(ends, axis=(0, 1))
    return bool(extents.min() < FLAT * joints.leg)


def to_tracks(joints: Joints, rate: float, name: str) -> PointTracks:
    """Several people are subjects, by their numbers."""
    people, frames, count, _ = joints.positions.shape
    if frames < 2:
        raise UserError(f"{name} has only one frame: choose a capture that moves")
    warnings = []
    exact = USUAL_LEG / joints.leg
    metres = 10.0 ** round(math.log10(exact))
    if not 0.55 < metres / exact < 1.35:  # from a child of five to a giant
        metres = exact
        warnings.append(f"{name} is in no known unit, so its legs are made {USUAL_LEG} m long")
    positions = joints.positions * metres
    ankles, hips, shoulders = (
        metres * joints.sample(joint).mean(axis=1) for joint in ("ankle", "hip", "shoulder")
    )
    up = find_up(positions[0, :: frames // SAMPLES + 1], ankles, hips, shoulders)
    if _handedness(joints) < 0:
        positions[..., 1 if up[2] else 2] *= -1
        warnings.append(f"{name} shows a body's mirror image, so one level axis is reversed")
    if not (length(hips) > CENTRED * metres * joints.leg).any():
        warnings.append(f"{name} holds no travel, so the hips stay in place: run Ground")
    if joints.count > count:
        warnings.append(f"Of its {joints.count} points, only the body's {count} are used")
    subjects = [f"{name.rpartition('.')[0]} {n + 1}:" * (people > 1) for n in range(people)]
    names = tuple(subject + joint for subject in subjects for joint in joints.layout.names)
    positions = positions.swapaxes(0, 1).reshape(frames, -1, 3)
    return PointTracks(names, positions, rate, (up[0], up[1], up[2]), tuple(warnings))


def _handedness(joints: Joints) -> float:
    """Above 0 if knees, toes and nose are in front of a body whose left is on its left."""
    hips, knees, ankles, shoulders = map(joints.sample, ("hip", "knee", "ankle", "shoulder"))
    left = unit(hips[:, :1] - hips[:, 1:] + shoulders[:, :1] - shoulders[:, 1:])
    ahead = np.cross(left, unit(hips - ankles))
    votes = [dot(knees - (hips + ankles) / 2, ahead)]
    # Elbows tell where the knees are locked, but count half, as a raised arm may turn them round.
    elbows, wrists = joints.sample("elbow"), joints.sample("wrist")
    behind = np.cross(left, unit(wrists - shoulders))
    votes.append(dot(elbows - (shoulders + wrists) / 2, behind) / 2)
    for toe in {"left_foot", "left_foot_index"}.intersection(joints.layout.names):
        votes.append(dot(joints.sample(toe[5:]) - ankles, np.cross(left, unit(knees - ankles))))
    if "nose" in joints.layout.names:
        frames = joints.positions[0, :: len(joints.positions[0]) // SAMPLES + 1]
        nose = frames[:, [joints.layout.names.index("nose")]]
        votes.append(dot(nose - shoulders, np.cross(left, unit(shoulders - hips))))
    return float(np.nansum(votes))
