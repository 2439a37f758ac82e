"""Motions whose last sample repeats the first pose: telling, repeating and closing them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from . import ground_plane
from .anatomy import Anatomy

SAME_POSE = 5e-4  # sizes; well above the rounding of stored keys
MARGIN = 3.0  # seconds of repeats on each side, beyond the reach of any filter used on a loop


def ends(motion: Motion) -> Motion:
    return motion.map(lambda values: values[[0, -1]])


def is_loop(motion: Motion, anatomy: Anatomy) -> bool:
    """Whether the last pose is the first one, shifted at most."""
    if len(motion) < 3:
        return False
    poses = forward(ends(motion))
    body = motion.skeleton.subtree(anatomy.hips)
    first, last = np.concatenate([poses.heads[:, body], poses.tails()[:, body]], axis=1)
    return bool(length(last - first - (last[0] - first[0])).max() < SAME_POSE * anatomy.size)


def repeated(loop: Motion, count: int) -> Motion:
    """`count` cycles, each starting where the one before it ended."""
    cycle, sample = np.divmod(np.arange(count * (len(loop) - 1) + 1), len(loop) - 1)
    result = loop.map(lambda values: values[sample])
    stride = loop.translations[-1] - loop.translations[0]
    return replace(
        result,
        rotations=rotations.continuous(result.rotations),
        translations=result.translations + cycle[:, None, None] * stride,
    )


def closed(motion: Motion, travellers: list[int]) -> Motion:
    """Spreads the difference between the ends evenly. Only `travellers` keep a net translation."""
    share = np.linspace(0, 1, len(motion))[:, None, None]
    quats, translations, scales = motion.rotations, motion.translations, motion.scales
    turn = rotations.to_rotvec(rotations.multiply(rotations.inverse(quats[-1]), quats[0]))
    gap = translations[0] - translations[-1]
    gap[travellers] = 0
    return replace(
        motion,
        rotations=rotations.multiply(quats, rotations.from_rotvec(share * turn)),
        translations=translations + share * gap,
        scales=scales + share * (scales[0] - scales[-1]),
    )


def cyclically(change: Callable[[Motion, Array], Motion], loop: Motion, anatomy: Anatomy) -> Motion:
    """Changes a loop as if it had no ends, so that it stays one, and starts where it did.

    `change` takes several cycles, and for each of their samples its index in the loop.
    """
    return rolled_up(change(*unrolled(loop)), loop, anatomy)


def unrolled(loop: Motion) -> tuple[Motion, Array]:
    """Several cycles, and for each of their samples its index in the loop."""
    cycles = repeated(loop, 2 * int(np.ceil(MARGIN / loop.duration)) + 1)
    return cycles, np.arange(len(cycles)) % (len(loop) - 1)


def rolled_up(cycles: Motion, loop: Motion, anatomy: Anatomy) -> Motion:
    """The middle one of the `unrolled` cycles after a change, as a loop."""
    period, up = len(loop) - 1, anatomy.up
    before = len(cycles) // period // 2
    result = replace(cycles.cut(before * period, (before + 1) * period + 1), start=loop.start)
    travellers = ground_plane.travellers(result, anatomy)
    old, new = (
        ground_plane.chain_poses(ends(m), anatomy.hips).heads[:, -1] for m in (loop, result)
    )
    climb = ((old[1] - old[0]) - (new[1] - new[0])) @ up * np.linspace(0, 1, len(loop))
    shift = ground_plane.spatial(ground_plane.level(old[0] - new[0], up), up) + climb[:, None] * up
    return closed(ground_plane.moved(result, travellers, up, 0.0, shift), travellers)
