"""Which points and lines of a skeleton the review page draws."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..algorithms.body.anatomy import Anatomy
from ..algorithms.body.roles import Part
from ..algorithms.motion.kinematics import Poses
from ..algorithms.numerics.arrays import Array, length, unit

MOST_LINES = 32
MOST_MARKED = 100  # bones
SHORTEST = 1 / 300  # sizes; a shorter line is less than a pixel
FLAG = 0.07  # sizes; a stroke across a marked bone, which shows its twist
SIDES = {Part.LEFT_ARM: 1, Part.LEFT_LEG: 1, Part.RIGHT_ARM: 2, Part.RIGHT_LEG: 2}

Point = tuple[int, tuple[float, ...]]  # a bone, and a place in its own space
Line = tuple[Point, Point]


@dataclass(frozen=True)
class Figure:
    points: list[Point]  # the hips first
    lines: list[tuple[int, int, int]]  # two points and a side each
    # For each marked bone, what is drawn while it is shown: its `head`, its `own` lines, its
    # `flag`, the lines `beyond` it, and the `stem` that joins it to the figure
    marks: list[dict[str, Any]]


def figure(anatomy: Anatomy, pose: Poses, marked: Iterable[str]) -> Figure:
    """`pose` gives the bones' lengths. `marked` names bones, the most important first."""
    skeleton, parts, numbers = anatomy.skeleton, anatomy.parts(), {_head(anatomy.hips): 0}
    children, body = skeleton.children(), skeleton.subtree(anatomy.hips)
    tails: list[Point] = [(bone, tuple(tip)) for bone, tip in enumerate(skeleton.tips.tolist())]

    def number(point: Point) -> int:
        return numbers.setdefault(point, len(numbers))

    def numbered(lines: Iterable[Line]) -> list[list[int]]:
        return [[number(start), number(end)] for start, end in lines]

    def lines_of(bone: int) -> list[Line]:
        return [(_head(bone), end) for end in [*map(_head, children[bone])] or [tails[bone]]]

    drawn = _main_lines([line for bone in body for line in lines_of(bone)], pose, anatomy.size)
    lines = [(number(a), number(b), SIDES.get(parts[b[0]], 0)) for a, b in drawn]
    marks = []
    for name in [each for each in dict.fromkeys(marked) if each in skeleton.names][:MOST_MARKED]:
        bone = skeleton.names.index(name)
        if bone in skeleton.chain(anatomy.hips):  # whatever carries the body is shown by the hips
            bone = anatomy.hips
        below = set(skeleton.subtree(bone)[1:])
        own = [line for line in drawn if line[0][0] == bone] or lines_of(bone)[:1]
        stem = [
            (_head(skeleton.parents[each]), _head(each))
            for each in skeleton.chain(bone)
            if each in body[1:]
        ]
        marks.append(
            {
                "bone": name,
                "head": number(_head(bone)),
                "own": numbered(own),
                "flag": numbered([(_head(bone), _flag(bone, pose, anatomy.size))]),
                "beyond": numbered(line for line in drawn if line[0][0] in below),
                "stem": numbered(line for line in stem if line not in drawn),
            }
        )
    return Figure(list(numbers), lines, marks)


def places(poses: Poses, points: list[Point]) -> Array:
    """(frames, points, 3), in the world."""
    bones, offsets = (np.array(each) for each in zip(*points, strict=True))
    found, off = poses.heads[:, bones], offsets.any(axis=1)
    found[:, off] += np.einsum("fbij,bj->fbi", poses.axes[:, bones[off]], offsets[off])
    return found


def _head(bone: int) -> Point:
    return bone, (0.0, 0.0, 0.0)


def _flag(bone: int, pose: Poses, size: float) -> Point:
    tip = pose.skeleton.tips[bone]
    across = unit(np.cross(tip, np.eye(3)[np.abs(tip).argmin()]))
    scale = max(float(length(pose.axes[0, bone] @ across)), 1e-30)
    return bone, tuple((across * FLAG * size / scale).tolist())


def _main_lines(lines: list[Line], pose: Poses, size: float) -> list[Line]:
    """Of lines with parents first, those with least beyond them, such as fingers, are left out."""
    starts, ends = (places(pose, list(points))[0] for points in zip(*lines, strict=True))
    reach: dict[Point, float] = {}
    ranked = []
    for (start, end), span in zip(lines[::-1], length(ends - starts)[::-1].tolist(), strict=True):
        beyond = reach.get(end, 0) + span
        reach[start] = max(reach.get(start, 0), beyond)
        if span > SHORTEST * size:
            ranked.append((beyond, (start, end)))
    return [line for _, line in sorted(ranked, reverse=True)[:MOST_LINES]]
