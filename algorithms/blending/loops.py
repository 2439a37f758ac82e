"""Making a seamless loop from the best whole cycles of a take."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import closed, ends, is_loop, repeated
from ..feet.contacts import Contacts
from ..feet.lock import lock_loop
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import sample
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .features import roams
from .loop_search import LONGEST, best_stretches
from .measures import jolt

SMOOTH_ENOUGH = 1.1  # times the jolt of its source, up to which a loop is taken as it comes
SEAM_SECONDS = 0.2  # on each side of the seam, over which the velocities are made to meet


@dataclass(frozen=True, eq=False)
class Loop:
    """The last sample repeats the first pose; only the carrier's translation differs."""

    motion: Motion
    first: float  # the stretch of the source that it was made from, in seconds from its start
    last: float


def make_loop(
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts | None,
    in_place: bool = False,
    progress: Progress = silent,
) -> Loop:
    """With `contacts`, the feet are planted again after the mismatch has been spread."""
    ranges = ground_plane.pieces(motion, anatomy)
    planted = contacts.mask(motion) if contacts is not None and anatomy.legs else None
    stretches = [(0, len(motion) - 1.0)]
    if len(ranges) > 1 or motion.duration > LONGEST or not is_loop(motion, anatomy):
        stretches = best_stretches(motion, anatomy, stage(progress, 0.0, 0.6))
    tried = []
    for index, (first, last) in enumerate(stretches):
        progress(0.6 + 0.4 * index / len(stretches))
        start, stop = next(piece for piece in ranges if first < piece[1])
        start, stop = max(start, first - 1), min(stop, int(last) + 3)
        source = replace(motion.cut(start, stop), start=motion.start)
        # A whole number of samples, so the speed changes by half a sample a cycle at most.
        positions = np.linspace(first, last, max(round(last - first), 2) + 1)
        loop = sample(source, positions - start)
        travellers = ground_plane.travellers(loop, anatomy)
        loop = _without_kink(closed(_straightened(loop, anatomy, travellers), travellers))
        if planted is not None:
            loop = lock_loop(loop, anatomy, planted[np.rint(positions).astype(int)])
        tried.append(
            (_jolt(repeated(loop, 2), anatomy) / _jolt(source, anatomy), loop, first, last)
        )
        if tried[-1][0] <= SMOOTH_ENOUGH:
            break
    _, loop, first, last = min(tried, key=lambda entry: entry[0])
    progress(1.0)
    return Loop(closed(loop, []) if in_place else loop, first / motion.rate, last / motion.rate)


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
