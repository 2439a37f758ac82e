"""Poses as rows of numbers that can be blended, and the way back to a `Motion`.

Lengths are in sizes. The root is a point on the floor under the body, with a heading. The feet are
given on the ground, so that a blend of planted feet is planted; the rest is seen from the root.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Z_UP, Anatomy
from ..feet.contacts import foot_points
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, dot, unit
from .analysis import RATE, Clip
from .pieces import Piece

DISTANCE, X, Y, HEADING = range(4)  # of the root
PLANTED = slice(4, 6)
BALLS = slice(6, 12)
FOOT_TURNS = slice(12, 20)
BODY = slice(20, None)
HIPS, HIPS_TURN = slice(20, 23), slice(23, 27)
CREEP = 1e-3  # sizes a second; the root never quite stops, so its distance tells the time
SEAM_SECONDS = 0.1  # for which a foot goes on as it did, when two steps are joined
CHANNELS = (4, 7)  # where a bone's translation and its scale start


def root_of(rows: Array) -> Array:
    return rows[..., X] + 1j * rows[..., Y]


def balls_of(rows: Array) -> Array:
    """A view (..., 2, 3)."""
    return rows[..., BALLS].reshape(*rows.shape[:-1], 2, 3)


def foot_turns_of(rows: Array) -> Array:
    """A view (..., 2, 4)."""
    return rows[..., FOOT_TURNS].reshape(*rows.shape[:-1], 2, 4)


def flat(points: Array) -> Array:
    return points[..., 0] + 1j * points[..., 1]


def set_flat(points: Array, places: Array) -> None:
    points[..., 0], points[..., 1] = places.real, places.imag


def yawed(quats: Array, angles: Array | float) -> Array:
    return rotations.multiply(rotations.about(Z_UP, angles), quats)


def seen_from(rows: Array, origin: Array) -> Array:
    """The rows, moved and turned so that the root of the row `origin` is at the origin."""
    back = np.exp(-1j * origin[HEADING])
    rows = carried(rows, -root_of(origin) * back, -origin[HEADING])
    rows[..., DISTANCE] -= origin[DISTANCE]
    return rows


def carried(rows: Array, shifts: Array | complex, turns: Array | float) -> Array:
    """Turned about the origin and then shifted, all alike or each row by its own."""
    rows, shifts, turns = rows.copy(), np.asarray(shifts)[..., None], np.asarray(turns)[..., None]
    for points in (rows[..., None, X:HEADING], balls_of(rows)):
        set_flat(points, flat(points) * np.exp(1j * turns) + shifts)
    foot_turns_of(rows)[:] = yawed(foot_turns_of(rows), turns)
    rows[..., HEADING] += turns[..., 0]
    return rows


@dataclass(frozen=True, eq=False)
class Example:
    """One step, whose root starts at the origin and heads along X."""

    piece: Piece
    rows: Array  # (samples, features)
    keys: Array  # the piece's key times, as positions among the rows

    def at(self, positions: Array | float) -> Array:
        return interpolate(self.rows, np.atleast_1d(positions))

    @property
    def ends(self) -> Array:
        """How far ahead of the root each ball is, at and just after the start and the end."""
        rows = self.at((self.keys[[0, -1], None] + np.array([0, 1])).ravel())
        seen = (flat(balls_of(rows)) - root_of(rows)[:, None]) * np.exp(-1j * rows[:, [HEADING]])
        now, later = seen.real.reshape(2, 2, 2).swapaxes(0, 1)
        return np.r_[now, now + (later - now) * RATE * SEAM_SECONDS].ravel()

    @property
    def length(self) -> float:
        return float(
            np.ptp(np.interp(self.keys, np.arange(len(self.rows)), self.rows[:, DISTANCE]))
        )


@dataclass(frozen=True, eq=False)
class Coding:
    """What the columns mean for one rig."""

    anatomy: Anatomy
    template: Motion  # one pose, for all that no column holds
    template_root: tuple[complex, float]
    carrier: int
    placed: list[int]  # the hips, and what travels beside them
    varying: Array  # (bones, 10) bool: the channels that have a column
    ankles: Array  # (2, 3): from the ball, in the foot's own space
    floor: float  # the height of a planted ball in the examples, in the world's units
    sole: float  # how far that is above the ground

    @classmethod
    def of(cls, clips: Sequence[Clip], anatomy: Anatomy) -> "Coding":
        first = clips[0]
        template = first.motion.cut(0, 1).map(np.array)
        values = [_channels(clip.motion, template) for clip in clips]
        spread = np.max([np.abs(each - values[0][0]).max(axis=0) for each in values], axis=0)
        inside = np.isin(np.arange(len(spread)), anatomy.skeleton.subtree(anatomy.hips)[1:])
        points = foot_points(forward(first.motion), anatomy) / anatomy.size
        feet = rotations.inverse(world_rotations(first.motion)[:, foot_bones(anatomy)])
        return cls(
            anatomy,
            template,
            (first.trajectory.places[0], first.trajectory.headings[0]),
            ground_plane.carrier(first.motion, anatomy),
            ground_plane.travellers(first.motion, anatomy, anatomy.hips),
            (spread > 1e-6) & inside[:, None],
            rotations.rotate(feet, points[:, ::2] - points[:, 1::2]).mean(axis=0),
            float(np.median([clip.height for clip in clips])),
            float(np.median([clip.sole for clip in clips])),
        )

    def examples(self, clip: Clip, pieces: Sequence[Piece]) -> list[Example]:
        motion, anatomy = clip.motion, self.anatomy
        heads = [ground_plane.chain_poses(motion, bone).heads[:, -1:] for bone in self.placed]
        points = np.hstack([clip.balls, *(each / anatomy.size for each in heads)])
        turns = rotations.continuous(self._turns(motion))
        channels = _channels(motion, self.template)[:, self.varying]
        examples = []
        for piece in pieces:
            keys = np.array(piece.keys) * RATE
            span = slice(max(int(keys[0]) - 1, 0), int(keys[-1]) + 3)
            rows = _rows(clip, span, keys[0], points[span].copy(), turns[span], self._usual)
            examples.append(Example(piece, np.hstack([rows, channels[span]]), keys - span.start))
        return examples

    def _turns(self, motion: Motion) -> Array:
        """Of the feet and of the placed bones, in the world."""
        bones = foot_bones(self.anatomy) + self.placed
        needed = sorted({each for bone in bones for each in motion.skeleton.chain(bone)})
        turns = world_rotations(ground_plane.only_bones(motion, needed))
        return turns[:, [needed.index(bone) for bone in bones]]

    @cached_property
    def _usual(self) -> Array:
        return yawed(self._turns(self.template)[0], -self.template_root[1])

    def motion(self, rows: Array, rate: float, floors: Array) -> Motion:
        """The body over `floors` (frames,), with its legs as blended and not yet on their feet."""
        size, count = self.anatomy.size, len(self.placed)
        channels = np.repeat(np.concatenate(self.template.arrays(), axis=2), len(rows), axis=0)
        placed, channels[:, self.varying] = np.split(rows[:, BODY], [7 * count], axis=1)
        turns, shifts, scales = np.split(channels, CHANNELS, axis=2)
        motion = Motion(self.template.skeleton, rate, 0.0, unit(turns), shifts, scales)
        roots, headings = root_of(rows), rows[:, HEADING]
        if self.carrier != self.anatomy.hips:
            turn = headings - self.template_root[1]
            shift = (
                ground_plane.spatial(roots - self.template_root[0] * np.exp(1j * turn), Z_UP) * size
            )
            rise = (floors - self.floor)[:, None] * Z_UP
            motion = ground_plane.moved(motion, [self.carrier], Z_UP, turn, shift + rise)
        for bone, values in zip(self.placed, np.split(placed, count, axis=1), strict=True):
            heads = values[:, :3] * size + floors[:, None] * Z_UP
            set_flat(heads, (roots + flat(values) * np.exp(1j * headings)) * size)
            scale = np.linalg.norm(
                ground_plane.chain_poses(self.template, bone).axes[0, -1], axis=0
            )
            axes = rotations.to_matrix(yawed(unit(values[:, 3:]), headings)) * scale
            motion = ground_plane.posed(motion, bone, heads, axes)
        return replace(motion, rotations=rotations.continuous(motion.rotations))

    def rooted(self, rows: Array, roots: Array | complex, headings: Array | float) -> Array:
        """The same poses, seen from a root at the origin that lay at `roots` with `headings`."""
        rows = carried(rows, -roots * np.exp(-1j * headings), -headings)
        for first in range(BODY.start, BODY.start + 7 * len(self.placed), 7):
            places, turns = rows[:, first : first + 3], rows[:, first + 3 : first + 7]
            set_flat(places, root_of(rows) + flat(places) * np.exp(1j * rows[:, HEADING]))
            turns[:] = yawed(turns, rows[:, HEADING])
        rows[:, :4] = 0
        return rows

    def ankles_of(self, rows: Array) -> Array:
        """(frames, 2, 3)."""
        return balls_of(rows) + rotations.rotate(unit(foot_turns_of(rows)), self.ankles)

    def leg_joints(self, rows: Array) -> Array:
        """(frames, 2, 3, 3): each hip, knee and ankle as blended."""
        poses = forward(self.motion(rows, RATE, np.zeros(len(rows))))
        joints = [leg.points(poses)[:, :3] for leg in self.anatomy.legs]
        return np.stack(joints, axis=1) / self.anatomy.size


def foot_bones(anatomy: Anatomy) -> list[int]:
    return [leg.lower if leg.end is None else leg.end for leg in anatomy.legs]


def _channels(motion: Motion, template: Motion) -> Array:
    turns = _signed(rotations.continuous(motion.rotations), template.rotations[0])
    return np.concatenate([turns, motion.translations, motion.scales], axis=2)


def _signed(turns: Array, usual: Array) -> Array:
    return turns * np.where(dot(turns, usual).sum(axis=0) < 0, -1, 1)[:, None]


def _rows(
    clip: Clip, span: slice, start: float, points: Array, turns: Array, usual: Array
) -> Array:
    """All but the bones' own channels. The root only goes forwards, so sway is left to the hips."""
    trajectory, seconds = clip.trajectory, start / RATE
    origin, heading = (
        trajectory.at(trajectory.places, seconds),
        trajectory.at(trajectory.headings, seconds),
    )
    headings = trajectory.headings[span] - heading
    ahead = np.exp(0.5j * (headings[1:] + headings[:-1]))
    steps = (np.diff(trajectory.places[span]) * np.exp(-1j * heading) / ahead).real.clip(
        CREEP / RATE
    )
    distances, roots = (np.r_[0, np.cumsum(each)] for each in (steps, steps * ahead))
    distances, roots = (
        each - np.interp(start - span.start, np.arange(len(each)), each)
        for each in (distances, roots)
    )
    places = (flat(points) - origin) * np.exp(-1j * heading)
    places[:, 2:] = (places[:, 2:] - roots[:, None]) * np.exp(-1j * headings)[:, None]
    set_flat(points, places)
    angles = np.full(places.shape, -heading)
    angles[:, 2:] -= headings[:, None]
    turns = _signed(yawed(turns, angles), usual)
    parts = [distances, roots.real, roots.imag, headings, np.zeros((len(roots), 2))]
    parts += [points[:, :2], turns[:, :2], np.concatenate([points[:, 2:], turns[:, 2:]], axis=2)]
    return np.hstack([part.reshape(len(roots), -1) for part in parts])
