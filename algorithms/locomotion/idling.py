"""What a body does while it stands: the examples' idles as one loop, or a stand-in for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..body.anatomy import Z_UP, Anatomy
from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, ease
from . import features as f
from .analysis import RATE, Clip
from .features import Coding
from .pieces import Piece

QUIET_SECONDS = (0.5, 3.0)  # the least and the most of a quiet stand that is used
CALM = 0.06  # the most that any feature ranges over in a stand without a gesture
MOSTLY = 0.5  # the share of its time for which a clip stands, from which it is an idle
SHORTEST_IDLE = 1.5  # seconds
PAUSES = 3  # of that length; a walk has one at each end
MOST_IDLING = 90.0  # seconds in all
CROSSFADE = 0.7  # seconds
# The stand-in: the seconds of its loop, and sines as cycles in that time and sizes or radians.
STAND_IN_SECONDS = 24.0
WEIGHT_SHIFTS, HIP_ROLL = ((3, 0.025), (5, 0.012)), 1.3  # the last in radians for each size
TWISTS, GLANCES, BREATHS = ((2, 0.08), (5, 0.04)), ((2, 0.25), (5, 0.2), (9, 0.08)), ((6, 0.015),)


def _rows(coding: Coding, clip: Clip, start: float, end: float) -> Array:
    return coding.examples(clip, [Piece("S", (start, end), 0, 0, 0, 0)])[0].rows


def quiet(coding: Coding, clips: Sequence[Clip]) -> Array | None:
    """The longest stand that is calm."""
    least, most = QUIET_SECONDS
    stands = [
        (b - a, a, clip) for clip in clips if not clip.mirrored for a, b in clip.cutting.stands
    ]
    for seconds, start, clip in sorted(stands, key=lambda stand: -stand[0])[:5]:
        if seconds >= least:
            middle, half = start + seconds / 2, min(0.7 * seconds, most) / 2
            rows = _rows(coding, clip, middle - half, middle + half)
            if np.ptp(rows[:, f.BODY], axis=0).max() < CALM and len(rows) > least * RATE / 2:
                return rows
    return None


def waits(clip: Clip) -> bool:
    """It mostly stands, or it paces about and stands again and again."""
    seconds = np.array([end - start for start, end in clip.cutting.stands])
    pauses = np.count_nonzero(seconds >= SHORTEST_IDLE)
    return bool(seconds.sum() > MOSTLY * clip.motion.duration or pauses >= PAUSES)


def idles(coding: Coding, clips: Sequence[Clip]) -> tuple[Array, ...]:
    """The stands of the clips that wait. The longest are cut where they are too much."""
    stands = [
        (clip, start, end)
        for clip in clips
        if not clip.mirrored and waits(clip)
        for start, end in clip.cutting.stands
        if end - start >= SHORTEST_IDLE
    ]
    lengths = np.array([end - start for _, start, end in stands])
    caps = (cap for cap in -np.sort(-lengths) if np.minimum(lengths, cap).sum() <= MOST_IDLING)
    cap = max(next(caps, 0), MOST_IDLING / max(len(stands), 1), SHORTEST_IDLE)
    return tuple(_rows(coding, clip, start, min(end, start + cap)) for clip, start, end in stands)


def looped(coding: Coding, stands: Sequence[Array], pose: Array) -> Array:
    """One after another on the feet of the `pose`, which is at the origin. It ends as it begins."""
    parts, fade = [_on_feet(coding, rows, pose) for rows in stands], round(CROSSFADE * RATE)
    share = ease(np.arange(fade) / fade)[:, None]
    rows = np.vstack(
        [
            each
            for earlier, part in zip([parts[-1], *parts], parts, strict=False)
            for each in (earlier[-fade:] * (1 - share) + part[:fade] * share, part[fade:-fade])
        ]
    )
    return np.vstack([rows, rows[:1]])


def _on_feet(coding: Coding, rows: Array, pose: Array) -> Array:
    """The body keeps its place between the ankles, however far apart those were."""
    hips = f.yawed(rows[:, f.HIPS_TURN], rows[:, f.HEADING])
    turns = rotations.continuous(rotations.multiply(hips, rotations.inverse(pose[f.HIPS_TURN])))
    heading = 2 * float(np.angle(turns[:, [0, 3]].mean(axis=0) @ (1, 1j)))
    theirs, ours = f.flat(coding.ankles_of(rows)), f.flat(coding.ankles_of(pose))
    rows = coding.rooted(rows, theirs.mean(axis=1) - ours.mean() * np.exp(1j * heading), heading)
    narrower = min(abs(ours[0] - ours[1]) / np.abs(theirs[:, 0] - theirs[:, 1]).mean(), 1)
    rows[:, f.HIPS.start + 1] *= narrower
    for first in range(f.HIPS_TURN.start, f.BODY.start + 7 * len(coding.placed), 7):
        turn = slice(first, first + 4)
        rows[:, turn] *= np.where(dot(rows[:, turn], pose[turn]).sum() < 0, -1, 1)
    rows[:, : f.BODY.start] = pose[: f.BODY.start]
    return rows


def _sines(terms: Sequence[tuple[int, float]], count: int) -> Array:
    phases = np.linspace(0, 2 * np.pi, count)
    return np.sum([size * np.sin(cycles * (phases + 1)) for cycles, size in terms], axis=0)


def shifting(pose: Array) -> Array:
    """A loop of rows that shift their weight from foot to foot."""
    rows = np.tile(pose, (round(STAND_IN_SECONDS * RATE) + 1, 1))
    shifts = _sines(WEIGHT_SHIFTS, len(rows))
    rows[:, f.HIPS.start + 1] += shifts
    roll = rotations.about(np.array([1.0, 0, 0]), HIP_ROLL * shifts)
    rows[:, f.HIPS_TURN] = rotations.multiply(roll, rows[:, f.HIPS_TURN])
    return rows


def looking_around(motion: Motion, anatomy: Anatomy, heading: float) -> Motion:
    """The motion of `shifting`, with a trunk that stays upright, breathes and turns, and a head."""
    count, quats, world = len(motion), motion.rotations.copy(), world_rotations(motion)
    ahead, left = (np.array([np.cos(a), np.sin(a), 0]) for a in (heading, heading + np.pi / 2))
    trunk = np.outer(_sines(TWISTS, count), Z_UP) + np.outer(_sines(BREATHS, count), left)
    trunk -= np.outer(HIP_ROLL * _sines(WEIGHT_SHIFTS, count), ahead)
    glances = np.outer(_sines(GLANCES, count), Z_UP)
    for bone, turns in ((anatomy.chest, trunk), (anatomy.head, glances)):
        if bone and bone != anatomy.hips:
            own = rotations.rotate(rotations.inverse(world[:, bone]), turns)
            quats[:, bone] = rotations.multiply(quats[:, bone], rotations.from_rotvec(own))
    return replace(motion, rotations=quats)
