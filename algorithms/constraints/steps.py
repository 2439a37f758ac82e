"""Moving whole steps, so that a foot that must be somewhere else does not slide there."""

from collections.abc import Sequence

import numpy as np

from ..body.anatomy import Anatomy
from ..feet.foot_constraints import Feet
from ..motion import rotations
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, ease, length, runs
from ..numerics.filters import averaged
from .demands import Avoid, Pin
from .displacement import Fade, Influence, by_steps, spread
from .hurdles import Hurdle, over_hurdle
from .obstacles import ONE_PASSAGE, Outline, Push, depths_in

DETOUR_SECONDS = 3.0  # in which a walker goes aside by one size
LONGEST_STEP = 1.2  # seconds; a foot that is planted for longer stands, and joins no detour
FOLLOWING = 0.15  # seconds of blur, with which the body follows its feet
QUICKEST_STEP = 0.2  # seconds in which a pinned foot gets to its place
HIGHEST_STEP = 0.5  # sizes above the feet, up to which a box is stepped over or onto
PASSAGE = 1.0  # seconds around a touch, in which the steps may change
LEAST_WAY = 0.5  # sizes that the body must go in them
SPARE = 0.01  # sizes


def steps_over(
    avoid: Avoid, outline: Outline, poses: Poses, anatomy: Anatomy, planted: Array, rate: float
) -> Array:
    """The shifts (frames, feet, 3) that take the feet over a low box across their way."""
    shifts, up, size = np.zeros((*planted.shape, 3)), anatomy.up, anatomy.size
    if avoid.normals.shape[1] == 1:
        return shifts
    touches = (depths_in(avoid, outline, poses).min(axis=2) > 0).any(axis=1)
    rows, places = np.flatnonzero(touches), outline.points.places(poses) / size
    for passage in np.split(rows, np.flatnonzero(np.diff(rows) > ONE_PASSAGE * rate + rate) + 1):
        if not len(passage):
            continue
        reach, corners = round(PASSAGE * rate), avoid.corners(passage[len(passage) // 2]) / size
        span = slice(max(avoid.first + passage[0] - reach, 0), avoid.first + passage[-1] + reach)
        way = np.diff(poses.heads[span, anatomy.hips][[0, -1]], axis=0)[0] / size
        way -= (way @ up) * up
        top = (corners @ up).max()
        if length(way) < LEAST_WAY or top - (places[span] @ up).min() > HIGHEST_STEP:
            continue
        # Square to the face that the way meets, so that a long kerb is no deeper when askew.
        faces = avoid.normals[passage[0]]
        ahead = faces[(faces @ way).argmax()]
        hurdle = Hurdle((corners @ ahead).min(), (corners @ ahead).max(), top + SPARE)
        for side, leg in enumerate(anatomy.legs):
            foot = places[span][:, outline.under(poses, leg.end or leg.lower)]
            onward, rise = over_hurdle(foot @ ahead, foot @ up, planted[span, side], hurdle, rate).T
            shifts[span, side] += (
                np.outer(onward, way / (way @ ahead)) + np.outer(rise, up)
            ) * size
    return shifts


def clear_steps(
    pushes: Sequence[Push], outline: Outline, anatomy: Anatomy, planted: Array, rate: float
) -> Array:
    """The shifts (frames, feet, 3) that take the steps around and out of the solids."""
    shifts, detour = np.zeros((*planted.shape, 3)), _detour(pushes, anatomy, len(planted), rate)
    for side, leg in enumerate(anatomy.legs):
        foot = np.isin(outline.points.bones, anatomy.skeleton.subtree(leg.end or leg.lower))
        steps = runs(planted[:, side])
        for first, stop in steps:
            walks = stop - first < LONGEST_STEP * rate
            shift = detour[first:stop].mean(axis=0) * walks
            for push in pushes:
                rows = slice(max(first - push.first, 0), max(stop - push.first, 0))
                depth = push.depths[rows][push.held[rows] & foot].max(initial=-np.inf)
                shift += max(depth - shift @ push.normal, 0) * push.normal
            shifts[first:stop, side] = shift
        for first, stop in runs(~planted[:, side]) if len(steps) else ():
            before = shifts[first - 1 if first else stop, side]
            after = shifts[stop if stop < len(planted) else first - 1, side]
            share = ease(np.linspace(0, 1, stop - first + 2)[1:-1, None])
            shifts[first:stop, side] = before + share * (after - before)
    return shifts


def _detour(pushes: Sequence[Push], anatomy: Anatomy, count: int, rate: float) -> Array:
    path, samples = np.zeros((count, 3)), np.arange(count)
    for push in pushes:
        if push.is_detour:
            rows = push.first + np.flatnonzero((push.held & (push.depths > 0)).any(axis=1))
            way = push.depths[push.held].max()
            ramp = max(push.avoid.falloff, DETOUR_SECONDS * way / anatomy.size) * rate
            share = ease(1 - np.maximum(rows[0] - samples, samples - rows[-1]) / ramp)
            aside = push.normal - (push.normal @ anatomy.up) * anatomy.up
            path += np.outer(np.maximum(way * share - np.maximum(path @ aside, 0), 0), aside)
    return path


def body_over(shifts: Array, up: Array, rate: float) -> Array:
    """(frames, 3): the body goes between its shifted feet, and rises with the lower one."""
    heights = shifts @ up
    middle = shifts.mean(axis=1) + np.outer(heights.min(axis=1) - heights.mean(axis=1), up)
    return np.stack([averaged(column, FOLLOWING * rate) for column in middle.T], axis=1)


def pinned_side(pin: Pin, anatomy: Anatomy) -> int | None:
    chain = anatomy.skeleton.chain(pin.bone)
    return next((side for side, leg in enumerate(anatomy.legs) if leg.end in chain), None)


def pinned_steps(
    pins: Sequence[Pin], poses: Poses, anatomy: Anatomy, feet: Feet, planted: Array, rate: float
) -> Array:
    """The changes (frames, feet, 6) that take the feet to their pins, as `Feet.changed` takes."""
    count = len(planted)
    changes = np.zeros((count, len(anatomy.legs), 6))
    for side, leg in enumerate(anatomy.legs):
        own = [pin for pin in pins if pinned_side(pin, anatomy) == side]
        within = np.zeros(count, bool)
        for pin in own:
            within[pin.span] = True
            changes[pin.span, side, :3] = pin.places - poses.heads[pin.span, pin.bone]
            if pin.rotations is not None and pin.bone == leg.end:
                back = rotations.inverse(feet.rotations[pin.span, side])
                turns = rotations.to_rotvec(rotations.multiply(pin.rotations, back))
                changes[pin.span, side, 3:] = turns
        if own:
            edges = np.unique(runs(within) - (0, 1)).astype(int)
            fade = Fade(0, max(max(pin.falloff for pin in own), QUICKEST_STEP) * rate)
            influences = [
                by_steps(
                    Influence(at, fade, fade, (0, count)), planted[:, side], QUICKEST_STEP * rate
                )
                for at in edges
            ]
            changes[~within, side] = spread(changes[edges, side], influences, count)[~within]
    return changes
