"""Judging a join by how it plays, beside the clips that it is made from."""

import numpy as np

from ..body import ground_plane
from ..body.cycles import SAME_POSE
from ..feet.contacts import foot_points
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from .analysis import AnalysedClip
from .matching import Match
from .measures import jolt, slide
from .transition import UNMOVED, Placement

CONTEXT = 0.15  # seconds of each clip that are judged with the join

SAME_TAKE = 3.0  # times the jolts beside it, up to which an unmoved seam is the take's own
SAME_MOVE = 1.5  # the same for a seam that had to be aligned, and may match by chance
ROUNDING = 1e-4  # sizes


def fault(
    earlier: AnalysedClip, later: AnalysedClip, match: Match, join: Motion, placement: Placement
) -> float:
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
    seam, *clips = (points / anatomy.size for points in (played, out, into))
    worst = jolt(seam, rate) / max(jolt(clip, rate) for clip in clips)
    if earlier.planted is None or later.planted is None:
        return worst
    slides = [slide(points[:, -4:], up, rate) for points in (seam, *clips)]
    return max(worst, slides[0] / max(slides[1:]))


def continuation(earlier: AnalysedClip, later: AnalysedClip) -> tuple[int, Placement] | None:
    """If the later clip simply carries on: the samples between the two (0 or 1), and its place."""
    last, first = earlier.closing[1], later.opening[0]
    if last - earlier.closing[0] < 1 or later.opening[1] - first < 1:
        return None
    up, size = earlier.anatomy.up, earlier.anatomy.size
    context = max(round(CONTEXT * earlier.motion.rate), 4)
    out = _points(earlier, earlier.poses, slice(max(last - context, earlier.closing[0]), last + 1))
    into = _points(later, later.poses, slice(first, min(first + context, later.opening[1]) + 1))
    bends = [length(np.diff(points, 2, axis=0)) for points in (out, into)]
    between = (later.motion.start - earlier.motion.start) * earlier.motion.rate + first - last
    for gap in (0, 1):
        fitted = _fit(out, into, gap, up) if earlier.roams or later.roams else UNMOVED
        for placement, tolerance in ((UNMOVED, SAME_TAKE), (fitted, SAME_MOVE)):
            moved = placement.points(into[:2], up)
            if gap == 0 and length(moved[0] - out[-1]).max() > SAME_POSE * size:
                continue
            # The calmer side sets the standard, unless the poses or the clocks show one take.
            known = gap == 0 or abs(between - gap) < 0.5
            side, tolerance = (max, SAME_TAKE) if known else (min, tolerance)
            seam = length(np.diff(np.concatenate([out[-2:], moved[1 - gap :]]), 2, axis=0))
            if all(
                measure(seam, axis=1).max() - ROUNDING * size
                <= tolerance * side(measure(bend, axis=1).max(initial=0) for bend in bends)
                for measure in (np.mean, np.max)
            ):
                return gap, placement
    return None


def _fit(out: Array, into: Array, gap: int, up: Array) -> Placement:
    """Lays the later clip's start on the earlier one's end; across a gap, they meet halfway."""
    end, start = out[-1] + gap * (out[-1] - out[-2]) / 2, into[0] - gap * (into[1] - into[0]) / 2
    a, b = (ground_plane.level(points - points.mean(axis=0), up) for points in (end, start))
    turned = Placement(float(np.angle(a @ b.conj())), np.zeros(3))
    return Placement(turned.turn, (end - turned.points(start, up)).mean(axis=0))


def _points(clip: AnalysedClip, poses: Poses, samples: slice) -> Array:
    """The body's heads and tails, then the four points of the feet if there are any."""
    part = Poses(poses.skeleton, poses.heads[samples], poses.axes[samples])
    body = clip.anatomy.body
    points = [part.heads[:, body]]
    points += [foot_points(part, clip.anatomy) if clip.anatomy.legs else part.tails()[:, body]]
    return np.concatenate(points, axis=1)
