"""The path that a root bone follows under the hips. Level places are complex numbers."""

from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import unrolled
from ..feet.contacts import Contacts, foot_points
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, ease, runs
from ..numerics.filters import blur
from .analysis import JUMP_SECONDS, OTHER_FLOOR
from .settings import Carried

PATH_SECONDS = 0.25  # the blur that takes the sway of each step out of the path
HEADING_SECONDS = 0.35  # the hips swing once in two steps
# What a loop may leave to the hips, so that its root goes straight and steadily.
SWAY = 0.35  # sizes; a lunge, or the reach of a game's capsule
SURGE = 0.1  # sizes ahead of or behind a steady pace
SWING = np.radians(60)
AHEAD = np.radians(60)  # from its facing, within which a body travels forwards


@dataclass(frozen=True, eq=False)
class RootPath:
    """Each is (frames,)."""

    places: Array
    headings: Array
    rises: Array  # over the floor


def take_path(
    motion: Motion, anatomy: Anatomy, carried: Carried, contacts: Contacts | None
) -> RootPath:
    """Forward is the way in which the take sets out."""
    planted = contacts.mask(motion) if contacts else None
    path = _smooth(motion, anatomy, ground_plane.pieces(motion, anatomy), carried, planted)
    if carried.forward and carried.sideways and carried.turning:
        return path
    return _only(path, carried, *ground_plane.setting_out(motion, anatomy))


def loop_path(
    loop: Motion, anatomy: Anatomy, carried: Carried, contacts: Contacts | None
) -> RootPath:
    """A straight line at a steady pace, or one spot, unless the body strays far from that."""
    (cycles, samples), period = unrolled(loop), len(loop) - 1
    planted = contacts.mask(loop)[samples] if contacts else None
    whole = _smooth(cycles, anatomy, [(0, len(cycles))], carried, planted)
    before = len(cycles) // period // 2
    middle = slice(before * period, (before + 1) * period + 1)
    start, heading = loop_setting_out(loop, anatomy)
    way = loop_travel(loop, anatomy)
    places, headings = whole.places[middle] - before * way, whole.headings[middle]

    line = start + way * np.linspace(0, 1, len(loop))
    along = way / abs(way) if abs(way) > ground_plane.STILL * anatomy.size else 0
    surge = ((places - line) * np.conj(along)).real
    if np.ptp(surge) > SURGE * anatomy.size:
        line = line + (surge - surge[0]) * along
    if np.abs(places - line).max() < SWAY * anatomy.size:
        places = line
    if np.ptp(headings) < 2 * SWING:
        headings = np.full(len(loop), heading)
    return _only(RootPath(places, headings, whole.rises[middle]), carried, start, heading)


def loop_travel(loop: Motion, anatomy: Anatomy) -> complex:
    first, last = ground_plane.chain_poses(loop, anatomy.hips).heads[[0, -1], -1]
    return complex(ground_plane.level(last - first, anatomy.up))


def loop_setting_out(loop: Motion, anatomy: Anatomy) -> tuple[complex, float]:
    """Where the hips start, and the heading from which the loop goes exactly ahead, back or aside.

    Without travel, that is the mean facing.
    """
    poses, way = forward(loop), loop_travel(loop, anatomy)
    start = complex(ground_plane.level(poses.heads[0, anatomy.hips], anatomy.up))
    facing = np.exp(1j * ground_plane.headings(poses, anatomy)[:-1]).mean()
    if abs(way) <= ground_plane.STILL * anatomy.size:
        return start, float(np.angle(facing))
    bearing = np.angle(way * np.conj(facing))
    quarters = 0 if abs(bearing) < AHEAD else round(bearing / (np.pi / 2))
    return start, float(np.angle(way) - quarters * np.pi / 2)


def _smooth(
    motion: Motion,
    anatomy: Anatomy,
    pieces: list[tuple[int, int]],
    carried: Carried,
    planted: Array | None,
) -> RootPath:
    poses, rate = forward(motion), motion.rate
    hips, headings = poses.heads[:, anatomy.hips].copy(), ground_plane.headings(poses, anatomy)
    for first, stop in pieces:
        hips[first:stop] = blur(hips[first:stop], PATH_SECONDS * rate)
        headings[first:stop] = blur(headings[first:stop], HEADING_SECONDS * rate)
    rises = np.zeros(len(motion))
    if carried.height and planted is not None and planted.any():
        rises = _rises(poses, anatomy, planted, rate)
    elif carried.height:
        rises = (hips - hips[0]) @ anatomy.up
    return RootPath(ground_plane.level(hips, anatomy.up), headings, rises)


def _rises(poses: Poses, anatomy: Anatomy, planted: Array, rate: float) -> Array:
    """The height of the ground underfoot, and in a jump the arc of the hips on top of it."""
    heights = (foot_points(poses, anatomy) @ anatomy.up).reshape(-1, 2, 2)
    soles = (heights - np.percentile(heights, 5, axis=(0, 1))).min(axis=2)
    stances = planted[:, ::2] | planted[:, 1::2]
    standing = stances[:, 0] | stances[:, 1]
    ground = np.where(stances, soles, np.inf).min(axis=1)[standing]
    ground *= ease(2 * ground / (OTHER_FLOOR * anatomy.size) - 1)  # a level floor is exactly so
    rises = np.interp(np.arange(len(soles)), np.flatnonzero(standing), ground)
    rises = blur(rises, PATH_SECONDS * rate, "held")
    hips = poses.heads[:, anatomy.hips] @ anatomy.up
    for first, stop in runs(~standing):
        if stop - first >= JUMP_SECONDS * rate:
            flight = slice(max(first - 1, 0), stop + 1)
            chord = np.linspace(hips[flight][0], hips[flight][-1], len(hips[flight]))
            rises[flight] += np.maximum(hips[flight] - chord, 0)
    return rises


def _only(path: RootPath, carried: Carried, start: complex, heading: float) -> RootPath:
    """What is not carried stays as it sets out."""
    ahead = np.exp(1j * heading)
    way = (path.places - start) / ahead
    places = start + ahead * (way.real * carried.forward + 1j * way.imag * carried.sideways)
    headings = path.headings if carried.turning else np.full(len(places), heading)
    return RootPath(places, headings, path.rises)
