"""Stepping over and ducking under, as motion warps. Lengths are in sizes."""

from collections.abc import Sequence

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Z_UP, Anatomy
from ..constraints.hurdles import Hurdle, over_hurdle
from ..constraints.warp import Key, warp
from ..feet.contacts import Contacts
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress
from . import features as f
from .features import Coding
from .obstacles import Crossing

TOE, HEEL = 0.09, 0.19  # how far a foot reaches before and behind its ball
CLEARANCE = 0.06  # between a hurdle and the ball or the ankle that passes over it
HEADROOM = 0.07  # above the highest bone, for the skull
GIRTH = 0.15  # before and behind the bones
DUCK_SECONDS = 0.7
KEY_SECONDS = 0.25
STOOP = 0.8  # how far the head goes forwards for each length that it goes down
FURTHEST_STOOP = 0.3
ROUNDS = 3


def _along(rows: Array, places: Array) -> Array:
    """How far along the way the places (frames, count) lie."""
    seen = (places - f.root_of(rows)[:, None]) * np.exp(-1j * rows[:, f.HEADING, None])
    return rows[:, f.DISTANCE, None] + seen.real


def stepped_over(rows: Array, crossing: Crossing, coding: Coding, rate: float) -> Array:
    """Moves the footprints clear of the hurdle, and lifts each swing over it."""
    rows, hurdle = rows.copy(), Hurdle(crossing.start, crossing.end, crossing.top + CLEARANCE)
    ahead = np.exp(1j * np.interp(hurdle.start, rows[:, f.DISTANCE], rows[:, f.HEADING]))
    for side, planted in enumerate(rows[:, f.PLANTED].T > 0.5):
        balls, ankles = f.balls_of(rows)[:, side], coding.ankles_of(rows)[:, side]
        along = _along(rows, f.flat(balls)[:, None]) + np.array([TOE, -HEEL])
        onward, up = over_hurdle(along, np.c_[balls[:, 2], ankles[:, 2]], planted, hurdle, rate).T
        balls += ground_plane.spatial(onward * ahead, Z_UP) + up[:, None] * Z_UP
    return rows


def ducked(
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts,
    rows: Array,
    floors: Array,
    beams: Sequence[Crossing],
    progress: Progress,
) -> tuple[Motion, list[str]]:
    """With the head lowered under the beams; and the names of those that it still touches."""
    size, rate, bone = anatomy.size, motion.rate, anatomy.head or anatomy.chest or anatomy.hips
    body = anatomy.body

    def excess(motion: Motion, beam: Crossing) -> Array:
        """How far the body is too high on each sample; -inf where it is not under the beam."""
        poses = forward(motion)
        points = np.hstack([poses.heads[:, body], poses.tails()[:, body]]) / size
        along = _along(rows, f.flat(points))
        under = (along > beam.start - GIRTH) & (along < beam.end + GIRTH)
        return (
            np.where(under, points[..., 2], -np.inf).max(axis=1) - floors - beam.bottom + HEADROOM
        )

    touched = []
    for number, beam in enumerate(beams):
        progress(0.5 + 0.5 * number / len(beams))
        high = excess(motion, beam)
        if high.max() <= 0:
            continue
        # Bending forwards brings the head under the beam sooner.
        under = np.flatnonzero(np.isfinite(high))
        sooner = rows[under[0], f.DISTANCE] - min(STOOP * high.max(), FURTHEST_STOOP)
        first = min(int(np.searchsorted(rows[:, f.DISTANCE], sooner)), under[0])
        first = max(first, under[0] - round(DUCK_SECONDS * rate))
        count = int((under[-1] - first) / (KEY_SECONDS * rate)) + 2
        samples = np.unique(np.linspace(first, under[-1], count).round().astype(int))
        heads, ahead = forward(motion).heads[samples, bone], np.exp(1j * rows[samples, f.HEADING])
        drop, result = 0.0, motion
        for _ in range(ROUNDS):
            drop += high.max()
            shift = (
                ground_plane.spatial(ahead * min(STOOP * drop, FURTHEST_STOOP), Z_UP) - drop * Z_UP
            )
            keys = [
                Key(sample / rate, DUCK_SECONDS, bone, target)
                for sample, target in zip(samples, heads + shift * size, strict=True)
            ]
            result = warp(motion, anatomy, keys, contacts).motion
            if (high := excess(result, beam)).max() < HEADROOM / 3:
                break
        motion = result
        touched += [beam.name] * bool(high.max() > HEADROOM)
    return motion, touched
