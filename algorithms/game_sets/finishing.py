"""A clip on its character: put at the origin, with its travel on the root, measured and checked."""

from dataclasses import dataclass

import numpy as np

from ..blending.analysis import JUMP_SECONDS
from ..blending.gait import count_cycles, count_strides, loop_contacts, swings
from ..blending.loops import Loop, as_one_of_a_set
from ..blending.measures import jolt
from ..blending.root_path import loop_travel, take_path
from ..blending.settings import Carried
from ..blending.travel import Carrier, move_travel
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import closed, repeated
from ..body.rooting import has_root
from ..diagnosis.diagnose import diagnose
from ..diagnosis.findings import Kind
from ..feet.contacts import Contacts, find_contacts
from ..feet.floor import Floor
from ..feet.soles import Skin
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from .cutting import Cut

# From which a clip is called poor. Straight walks and runs of CMU subject 16 stay within these.
MISMATCH = 0.6  # between the ends of a loop's stretch, over the movement in between
GAP = 0.05  # sizes between those ends; an idle moves too little for the ratio to tell
SEAM = 1.5  # times the largest acceleration elsewhere
ASKEW = np.radians(15)  # between the hips' facing and -Y
UNEVEN = 0.1  # of a stride, by which the right foot lands off its middle
RESTLESS, BRISK = 0.25, 1.0  # at a one-shot's end: of its highest speed, and in sizes a second
FAULTS = {Kind.SLIDE, Kind.FLOAT, Kind.PENETRATION, Kind.IMPOSSIBLE_JOINT, Kind.TELEPORT}


@dataclass(frozen=True, eq=False)
class Stage:
    """Where the clips of a set play."""

    home: Array  # (3,): the character's origin
    floor: Floor
    skin: Skin | None
    unit: float  # metres
    carried: Carried
    in_place: bool  # of the loops


@dataclass(frozen=True, eq=False)
class Finished:
    """In metres, radians and seconds."""

    motion: Motion
    carrier: str  # the bone with the travel
    cycles: int  # 0 for a one-shot
    velocity: tuple[float, float]  # forward and to the left, from the first frame to the last
    speed: float  # along its path; of a loop in place, that at which its feet hold
    turning_rate: float  # to the left
    footfalls: tuple[tuple[float, ...], ...]  # of the left foot and the right
    faults: tuple[str, ...]


def finish(motion: Motion, anatomy: Anatomy, cut: Cut, stage: Stage) -> Finished:
    """The motion is the `cut` as the character performs it."""
    up, rate, loop = anatomy.up, motion.rate, cut.loop
    if loop:
        motion = as_one_of_a_set(motion, anatomy)[0]
        planted = loop_contacts(motion, anatomy)
    else:
        motion = ground_plane.to_origin(motion, anatomy)
        planted = find_contacts(motion, anatomy).mask(motion)
    home = stage.home - (stage.home @ up) * up
    motion = ground_plane.moved(motion, ground_plane.travellers(motion, anatomy), up, 0.0, home)
    steps = swings(planted, rate, repeats=bool(loop))
    footfalls = tuple(tuple(sorted(landing / rate for landing, _ in foot)) for foot in steps)
    faults = _body_faults(repeated(motion, 2) if loop else motion, anatomy, stage)
    faults += _loop_faults(motion, anatomy, loop, footfalls) if loop else _cut_faults(planted, rate)
    faults += _excerpt_faults(motion, anatomy) if cut.is_excerpt else []
    way, path, turn = _course(motion, anatomy, bool(loop))

    carrier = Carrier.ROOT if has_root(anatomy) else Carrier.HIPS
    result = move_travel(motion, anatomy, carrier, stage.carried, Contacts.from_mask(planted, rate))
    metres = stage.unit / motion.duration
    return Finished(
        closed(result, []) if loop and stage.in_place else result,
        motion.skeleton.names[motion.skeleton.chain(anatomy.hips)[1]],
        count_cycles(motion, anatomy) if loop else 0,
        (-way.imag * metres, way.real * metres),
        path * metres,
        turn / motion.duration,
        footfalls,
        tuple(faults),
    )


def _course(motion: Motion, anatomy: Anatomy, loops: bool) -> tuple[complex, float, float]:
    """The way from start to end, the length of the path, and the turn."""
    way = loop_travel(motion, anatomy)
    if loops:
        return way, abs(way), 0.0
    path = take_path(motion, anatomy, Carried(), None)
    return way, float(np.abs(np.diff(path.places)).sum()), path.headings[-1] - path.headings[0]


def _body_faults(motion: Motion, anatomy: Anatomy, stage: Stage) -> list[str]:
    """The worst of each kind."""
    found = diagnose(motion, anatomy, floor=stage.floor, skin=stage.skin, unit=stage.unit).findings
    return list({each.kind: each.text for each in found[::-1] if each.kind in FAULTS}.values())


def _cut_faults(planted: Array, rate: float) -> list[str]:
    """A runner is in the air more briefly."""
    count = round(JUMP_SECONDS * rate)
    ends = {"begins": planted[:count], "ends": planted[-count:]}
    return [f"It {end} off its feet" for end, near in ends.items() if not near.any()]


def _excerpt_faults(motion: Motion, anatomy: Anatomy) -> list[str]:
    points = forward(motion).tails()[:, anatomy.body] / anatomy.size
    speeds = length(np.diff(points, axis=0)).max(axis=1) * motion.rate
    least = max(RESTLESS * speeds.max(), BRISK)
    ends = [end for end, at in (("begins", 0), ("ends", -1)) if speeds[at] > least]
    return [f"It {' and '.join(ends)} in mid-movement, as the take has no pause"] * bool(ends)


def _loop_faults(
    motion: Motion, anatomy: Anatomy, loop: Loop, footfalls: tuple[tuple[float, ...], ...]
) -> list[str]:
    faults, poses = [], forward(motion)
    if loop.stretch.cost > MISMATCH**2 and loop.stretch.gap > GAP:
        faults.append("Its best cycle turns or changes pace, so the loop is bent to close")
    period, reach = len(motion) - 1, max(round(motion.rate / 30), 1) + 1
    points = forward(repeated(motion, 2)).heads[:, anatomy.body] / anatomy.size
    seam, inside = points[period - reach : period + reach + 1], points[: period + 1]
    if jolt(seam, motion.rate) > SEAM * jolt(inside, motion.rate):
        faults.append("It jolts where it repeats")
    if (
        not (strides := count_strides(poses, anatomy))
        or not abs(loop_travel(motion, anatomy)) > GAP * anatomy.size
    ):
        return faults
    askew = abs(np.angle(1j * np.exp(1j * ground_plane.headings(poses, anatomy)).mean()))
    if askew > ASKEW:
        faults.append(f"The hips face {np.degrees(askew):.0f}° off the way ahead")
    if any(len(foot) != strides for foot in footfalls):
        faults.append("Its footfalls are unclear, so it may be out of step with other gaits")
    elif (
        np.abs((phases := np.array(footfalls[1]) * strides / motion.duration % 1) - 0.5).max()
        > UNEVEN
    ):
        faults.append(f"The right foot lands {phases.mean():.0%} through the stride, not halfway")
    return faults
