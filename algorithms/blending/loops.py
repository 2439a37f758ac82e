"""Making a seamless loop from the best whole cycles of a take."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import closed, ends, is_loop, repeated
from ..feet.contacts import Contacts
from ..feet.lock import lock_loop
from ..feet.settings import Travel
from ..motion import limits, rotations
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import sample
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .features import roams
from .gait import count_cycles, count_strides, loop_contacts, swings
from .loop_search import LONGEST, SHORTEST, Stretch, best_stretches
from .measures import jolt
from .root_path import loop_setting_out, loop_travel
from .travel import loop_carried_by

SMOOTH_ENOUGH = 1.1  # times the jolt of its source, up to which a loop is taken as it comes
SEAM_SECONDS = 0.2  # on each side of the seam, over which the velocities are made to meet
PACE = 0.3  # of a cycle, by which a stretch of several may be longer or shorter than expected
VARIETY = 3.0  # times the cost of one cycle, up to which several real ones beat that one repeated
SHUFFLE = 0.15  # sizes a stride; a body that gains less is meant to stay where it is


@dataclass(frozen=True, eq=False)
class Loop:
    """The last sample repeats the first pose; only the carrier's translation differs."""

    motion: Motion
    first: float  # the stretch of the source that it was made from, in seconds from its start
    last: float
    times: Array  # the source's second that each sample shows
    stretch: Stretch  # the same in samples, with how well its ends agreed


def make_loop(
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts | None,
    in_place: bool = False,
    progress: Progress = silent,
    cycles: int = 0,
    to_origin: bool = False,
    shortest: float = SHORTEST,
) -> Loop:
    """With `contacts`, the feet are planted again after the mismatch has been spread.

    It has so many `cycles`, or with 0 as many as loop best. `to_origin` makes it one of a set.
    """
    ranges = ground_plane.pieces(motion, anatomy)
    planted = contacts.mask(motion) if contacts is not None and anatomy.legs else None
    stretches, repeats = [Stretch(0, len(motion) - 1.0)], 1
    if len(ranges) > 1 or motion.duration > LONGEST or not is_loop(motion, anatomy):
        stretches = best_stretches(
            motion, anatomy, stage(progress, 0.0, 0.3 if cycles else 0.6), (shortest, LONGEST)
        )
    if not stretches:
        raise UserError(f"This take is too short to loop: use one of more than {shortest} seconds")
    if cycles:
        limits.check_take(cycles * stretches[0].samples, len(motion.skeleton), "That many cycles")
        stretches, repeats = _of_cycles(
            motion, anatomy, stretches, cycles, stage(progress, 0.3, 0.6)
        )
    tried = []
    for index, stretch in enumerate(stretches):
        progress(0.6 + 0.4 * index / len(stretches))
        start, stop = next(piece for piece in ranges if stretch.first < piece[1])
        start, stop = max(start, stretch.first - 1), min(stop, int(stretch.last) + 3)
        source = replace(motion.cut(start, stop), start=motion.start)
        # A whole number of samples, so the speed changes by half a sample a cycle at most.
        positions = np.linspace(stretch.first, stretch.last, max(round(stretch.samples), 2) + 1)
        held = None if planted is None else planted[np.rint(positions).astype(int)]
        loop = _seamless(sample(source, positions - start), anatomy, held, to_origin)
        roughness = _jolt(repeated(loop, 2), anatomy) / _jolt(source, anatomy)
        tried.append((roughness, loop, stretch, positions))
        if roughness <= SMOOTH_ENOUGH:
            break
    _, loop, stretch, positions = min(tried, key=lambda entry: entry[0])
    if to_origin:
        loop, samples = as_one_of_a_set(loop, anatomy)
        positions = positions[samples]
    if repeats > 1:
        loop, positions = (
            repeated(loop, repeats),
            np.r_[np.tile(positions[:-1], repeats), positions[-1]],
        )
    progress(1.0)
    first, last, times = (
        stretch.first / motion.rate,
        stretch.last / motion.rate,
        positions / motion.rate,
    )
    return Loop(closed(loop, []) if in_place else loop, first, last, times, stretch)


def _of_cycles(
    motion: Motion, anatomy: Anatomy, best: list[Stretch], cycles: int, progress: Progress
) -> tuple[list[Stretch], int]:
    """Stretches, and how often one must be repeated to make so many cycles."""

    def count(stretch: Stretch) -> int:
        return count_cycles(motion.cut(stretch.first, round(stretch.last) + 1), anatomy)

    period = best[0].samples / count(best[0]) / motion.rate

    def having(number: int) -> list[Stretch]:
        if count(best[0]) == number:
            return [each for each in best if count(each) == number]
        seconds = (number - PACE) * period, (number + PACE) * period
        found = best_stretches(motion, anatomy, progress, seconds)
        # A single cycle is known by its length; of several, the steps must be there.
        return [each for each in found if count(each) == number] or found * (number == 1)

    single = having(1) or best
    for number in range(min(cycles, int(LONGEST / period)), 1, -1):
        found = having(number) if cycles % number == 0 else []
        if found and found[0].cost <= VARIETY * single[0].cost:
            return found, cycles // number
    return single, cycles


def _seamless(loop: Motion, anatomy: Anatomy, planted: Array | None, settles: bool) -> Motion:
    """With `settles`, a body that only shuffles or drifts ends where it began."""
    travellers = ground_plane.travellers(loop, anatomy)
    loop = _without_kink(closed(_straightened(loop, anatomy, travellers), travellers))
    locked = loop if planted is None else lock_loop(loop, anatomy, planted)
    if not settles:
        return locked
    strides = max(count_strides(forward(locked), anatomy), 1)
    if abs(loop_travel(locked, anatomy)) > SHUFFLE * anatomy.size * strides:
        return locked
    if planted is None:
        return closed(loop, [])
    return closed(lock_loop(closed(loop, []), anatomy, planted, Travel.KEPT), [])


def as_one_of_a_set(loop: Motion, anatomy: Anatomy) -> tuple[Motion, Array]:
    """From the origin, along an axis, and a gait from the landing of its left foot.

    Also gives the index in the loop of each new sample.
    """
    poses, period, first = forward(loop), len(loop) - 1, 0
    if count_strides(poses, anatomy):
        left = swings(loop_contacts(loop, anatomy), loop.rate, repeats=True)[0]
        first = max(left, key=lambda step: step[1], default=(0, 0))[0]
        loop = replace(repeated(loop, 2).cut(first, first + period + 1), start=loop.start)
    if roams(poses, anatomy):
        loop = ground_plane.to_origin(loop, anatomy, loop_setting_out(loop, anatomy))
        if (carrier := _carrier_above(loop, anatomy)) is not None:
            loop = loop_carried_by(loop, anatomy, carrier)
    return loop, (first + np.arange(period + 1)) % period if first else np.arange(period + 1)


def _carrier_above(loop: Motion, anatomy: Anatomy) -> int | None:
    """The topmost bone above the hips that moves at all: an idle's root only wanders."""
    heads = ground_plane.chain_poses(loop, anatomy.hips).heads[:, :-1]
    moves = ground_plane.extent(heads, anatomy.up) > ground_plane.STILL * anatomy.size
    return loop.skeleton.chain(anatomy.hips)[moves.argmax()] if moves.any() else None


def _jolt(motion: Motion, anatomy: Anatomy) -> float:
    body = anatomy.body
    return jolt(forward(motion).heads[:, body] / anatomy.size, motion.rate)


def _straightened(motion: Motion, anatomy: Anatomy, travellers: list[int]) -> Motion:
    """Without net turn or climb. Each step of the path turns with the body."""
    up, poses = anatomy.up, forward(motion)
    if not roams(poses, anatomy):
        return motion
    share = np.linspace(0, 1, len(motion))
    headings = ground_plane.headings(poses, anatomy)
    turn = (headings[0] - headings[-1]) * share
    hips = poses.heads[:, anatomy.hips]
    path = ground_plane.level(hips, up)
    straight = path[0] + np.r_[0, np.cumsum(np.diff(path) * np.exp(0.5j * (turn[1:] + turn[:-1])))]
    shift = ground_plane.spatial(straight - path * np.exp(1j * turn), up)
    motion = ground_plane.moved(motion, travellers, up, turn, shift)

    # Closing takes the net travel off every other bone, so the carrier must have all of it.
    reached = ground_plane.chain_poses(ends(closed(motion, travellers)), anatomy.hips).heads[:, -1]
    missing = ground_plane.spatial(straight[-1] - straight[0], up) - (reached[1] - reached[0])
    return ground_plane.moved(motion, travellers, up, 0.0, share[:, None] * missing)


def _without_kink(loop: Motion) -> Motion:
    """Bends every channel near the seam until it accelerates there as it does on either side."""
    period = len(loop) - 1
    if period < 4:
        return loop
    span = min(max(SEAM_SECONDS * loop.rate, 2), period / 2)
    count = np.arange(period + 1.0)
    bump = count * np.maximum(1 - count / span, 0) ** 2
    bump = bump + bump[::-1]

    def kink(steps: Array) -> Array:
        """From the four steps around the seam."""
        before, seam, after = np.diff(steps, axis=0)
        return seam - (before + after) / 2

    gain = kink(np.diff(bump[[-3, -2, 0, 1, 2]]))
    bump = -bump[:, None, None] / gain
    seam = repeated(loop, 2).cut(period - 2, period + 3)
    quats = seam.rotations
    turns = rotations.to_rotvec(rotations.multiply(rotations.inverse(quats[:-1]), quats[1:]))
    return replace(
        loop,
        rotations=rotations.multiply(loop.rotations, rotations.from_rotvec(bump * kink(turns))),
        translations=loop.translations + bump * kink(np.diff(seam.translations, axis=0)),
        scales=loop.scales + bump * kink(np.diff(seam.scales, axis=0)),
    )
