"""Judging a join by how it plays, beside the clips that it is made from."""

import numpy as np

from ..motion import ground
from ..motion.arrays import Array, length
from ..motion.contacts import foot_points
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from .matching import Match
from .tracks import Track
from .transition import UNMOVED, Placement

GLANCE = 1 / 30  # seconds over which speeds and accelerations are taken
CONTEXT = 0.1  # seconds of each clip that are judged with the join
CALM = 1.0  # sizes a second squared; nobody sees less
CREEP = 0.005  # sizes a second; nor this
LOW = 0.025  # sizes above the floor, within which a foot can be seen to slide
SAME_TAKE = 3.0  # times the jolts beside it, up to which an unmoved seam is the take's own
SAME_MOVE = 1.25  # the same for a seam that had to be aligned, and may match by chance
ROUNDING = 1e-4  # sizes


def fault(earlier: Track, later: Track, match: Match, join: Motion, placement: Placement) -> float:
    """The worse of the join's jolt and its foot slide, each over that of the clips there."""
    anatomy, rate = earlier.anatomy, join.rate
    up, context = anatomy.up, max(round(CONTEXT * rate), 2)
    leave = slice(max(match.leave[0] - context, earlier.closing[0]), match.leave[1] + 1)
    enter = slice(match.enter[0], min(match.enter[1] + context, later.opening[1]) + 1)
    out, into = _points(earlier, earlier.poses, leave), _points(later, later.poses, enter)
    into = placement.points(into, up)
    played = np.concatenate(
        [
            out[: match.leave[0] - leave.start],
            _points(earlier, forward(join), slice(None)),
            into[match.enter[1] + 1 - enter.start :],
        ]
    )
    step = max(round(GLANCE * rate), 1)
    jolts = [_jolt(points, step) * rate**2 / anatomy.size + CALM for points in (played, out, into)]
    worst = jolts[0] / max(jolts[1:])
    if earlier.planted is not None and later.planted is not None:
        slides = [
            _slide(p[:, -4:] / anatomy.size, up, step) * rate + CREEP for p in (played, out, into)
        ]
        worst = max(worst, slides[0] / max(slides[1:]))
    return worst


def continuation(earlier: Track, later: Track) -> tuple[int, Placement] | None:
    """If the later clip simply carries on: the samples between the two (0 or 1), and its place."""
    last, first = earlier.closing[1], later.opening[0]
    if last - earlier.closing[0] < 1 or later.opening[1] - first < 1:
        return None
    up, size = earlier.anatomy.up, earlier.anatomy.size
    context = max(round(CONTEXT * earlier.motion.rate), 4)
    out = _points(earlier, earlier.poses, slice(max(last - context, earlier.closing[0]), last + 1))
    into = _points(later, later.poses, slice(first, min(first + context, later.opening[1]) + 1))
    bends = [length(np.diff(points, 2, axis=0)) for points in (out, into)]
    usual = np.concatenate(bends)
    for gap in (0, 1):
        fitted = _fit(out, into, gap, up) if earlier.roams or later.roams else UNMOVED
        for placement, tolerance in ((UNMOVED, SAME_TAKE), (fitted, SAME_MOVE)):
            moved = placement.points(into[:2], up)
            if gap == 0:
                if length(moved[0] - out[-1]).max() > 10 * ROUNDING * size:
                    continue
                tolerance = SAME_TAKE
            seam = length(np.diff(np.concatenate([out[-2:], moved[1 - gap :]]), 2, axis=0))
            if all(
                measure(seam, axis=1).max()
                <= tolerance * measure(usual, axis=1).max(initial=0) + ROUNDING * size
                for measure in (np.mean, np.max)
            ):
                return gap, placement
    return None


def _fit(out: Array, into: Array, gap: int, up: Array) -> Placement:
    """Lays the later clip's start on the earlier one's end; across a gap, they meet halfway."""
    end, start = out[-1] + gap * (out[-1] - out[-2]) / 2, into[0] - gap * (into[1] - into[0]) / 2
    a, b = (ground.level(points - points.mean(axis=0), up) for points in (end, start))
    turned = Placement(float(np.angle(a @ b.conj())), np.zeros(3))
    return Placement(turned.turn, (end - turned.points(start, up)).mean(axis=0))


def _points(track: Track, poses: Poses, samples: slice) -> Array:
    """The body's heads and tails, then the four points of the feet if there are any."""
    part = Poses(poses.skeleton, poses.heads[samples], poses.axes[samples])
    body = poses.skeleton.subtree(track.anatomy.hips)
    points = [part.heads[:, body]]
    points += [foot_points(part, track.anatomy) if track.anatomy.legs else part.tails()[:, body]]
    return np.concatenate(points, axis=1)


def _jolt(points: Array, step: int) -> float:
    bends = points[2 * step :] - 2 * points[step:-step] + points[: -2 * step]
    return float(length(bends).max(initial=0)) / step**2


def _slide(feet: Array, up: Array, step: int) -> float:
    """The mean way, for each sample, of the slowest point while any is low."""
    if len(feet) <= step:
        return 0.0
    ways = np.abs(ground.level(feet[step:] - feet[:-step], up)).min(axis=1) / step
    lowest = (feet[step:] @ up).min(axis=1)
    return float(ways[lowest < lowest.min() + LOW].mean())
