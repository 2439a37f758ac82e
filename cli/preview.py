"""A take's stick figure before and after, packed small for the player in index.html."""

import base64
import json
import zlib

import numpy as np

from ..algorithms.body.anatomy import Anatomy, Part
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, unit

LOWEST_RATE = 24.0  # samples are picked and not filtered, so that jitter still shows
LONGEST = 60.0  # seconds
MOST_LINES = 32
STEPS_PER_SIZE = 300  # finer than the player's pixels
SIDES = {Part.LEFT_ARM: 1, Part.LEFT_LEG: 1, Part.RIGHT_ARM: 2, Part.RIGHT_LEG: 2}


def encode(before: Motion, after: Motion, anatomy: Anatomy) -> str:
    """JSON. Its `data` is deflated int16 of the shape (2, points, 3, frames), summed over frames.

    The first half is the figure after, with Z up from the floor, and the second is what must be
    added to that to get the figure before.
    """
    step = max(int(after.rate / LOWEST_RATE), 1)
    before, after = before.cut(0, None, step), after.cut(0, None, step)
    first, stop = _most_changed(before, after)
    lines = _lines(after, anatomy)
    used = list(dict.fromkeys([anatomy.hips, *(point for line in lines for point in line[:2])]))
    across = np.roll(anatomy.up, 1)
    axes = np.array([across, np.cross(anatomy.up, across), anatomy.up])
    old, new = (_points(each.cut(first, stop))[:, used] @ axes.T for each in (before, after))
    origin = np.array([*new[0, 0, :2], anatomy.floor])
    old, new = (np.round((each - origin) * STEPS_PER_SIZE / anatomy.size) for each in (old, new))
    changes = np.diff(np.stack([new, old - new]).transpose(0, 2, 3, 1), prepend=0)
    packed = zlib.compress(np.nan_to_num(changes).clip(-32767, 32767).astype("<i2").tobytes())
    facing = unit(axes @ anatomy.facing(forward(after.cut(first, first + 1)))[0])
    return json.dumps(
        {
            "start": first / after.rate,
            "rate": after.rate,
            "frames": len(new),
            "points": len(used),
            "size": STEPS_PER_SIZE,
            "facing": round(float(np.arctan2(facing[1], facing[0])), 2),
            "lines": [[used.index(a), used.index(b), side] for a, b, side in lines],
            "data": base64.b64encode(packed).decode(),
        },
        separators=(",", ":"),
    )


def _most_changed(before: Motion, after: Motion) -> tuple[int, int]:
    """All of a short take; of a long one, the stretch where most was done."""
    length = min(max(round(LONGEST * after.rate), 2), len(after))
    change = 1 - np.abs(np.einsum("fbi,fbi->fb", before.rotations, after.rotations))
    total = np.concatenate([[0], np.cumsum(change.sum(axis=1))])
    first = int(np.argmax(total[length:] - total[:-length]))
    return first, first + length


def _points(motion: Motion) -> Array:
    """Every bone's head, then every bone's tail."""
    poses = forward(motion)
    return np.concatenate([poses.heads, poses.tails()], axis=1)


def _lines(motion: Motion, anatomy: Anatomy) -> list[tuple[int, int, int]]:
    """Two points and a side each. Those with least beyond them, such as fingers, are left out."""
    skeleton, parts = motion.skeleton, anatomy.parts()
    points, children = _points(motion.cut(0, 1))[0], skeleton.children()
    body = skeleton.subtree(anatomy.hips)
    lines = [(skeleton.parents[bone], bone, bone) for bone in body[1:]]
    lines += [(bone, len(skeleton) + bone, bone) for bone in body if not children[bone]]
    reach, ranked = np.zeros(len(points)), []
    for start, end, bone in reversed(lines):
        length = float(np.linalg.norm(points[end] - points[start]))
        reach[start] = max(reach[start], reach[end] + length)
        if length * STEPS_PER_SIZE > anatomy.size:
            ranked.append((reach[end] + length, (start, end, SIDES.get(parts[bone], 0))))
    return [line for _, line in sorted(ranked, reverse=True)[:MOST_LINES]]
