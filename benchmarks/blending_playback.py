"""What is played of a join, a loop and a lock: the one place where the benchmark gets joints."""

from collections.abc import Sequence
from dataclasses import replace

from ..algorithms.blending.cycles import repeated
from ..algorithms.blending.foot_lock import lock_feet
from ..algorithms.blending.joins import crossfade
from ..algorithms.blending.loops import Loop, make_loop
from ..algorithms.blending.sequence import Arrangement, Clip, arrange
from ..algorithms.motion.arrays import Array
from ..algorithms.motion.contacts import find_contacts
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, concatenate


def joints(motion: Motion) -> Array:
    """(frames, bones, 3): the bones' heads, without the object."""
    return forward(motion).heads[:, 1:]


def play_sequence(clips: Sequence[Clip]) -> tuple[Array, Arrangement]:
    arrangement = arrange(clips)
    return joints(arrangement.played()), arrangement


def plain_crossfade(earlier: Motion, later: Motion, length: int) -> Motion:
    """Two strips as they are, overlapping by `length` samples."""
    leave = len(earlier) - 1 - length
    middle = crossfade(earlier.cut(leave), later.cut(0, length + 1))
    return replace(concatenate([earlier.cut(0, leave), middle, later.cut(length + 1)]), start=0.0)


def play_crossfade(earlier: Clip, later: Clip, length: int) -> Array:
    return joints(plain_crossfade(earlier.motion, later.motion, length))


def play_loop(clip: Clip, in_place: bool) -> tuple[Array, Loop]:
    """Two cycles."""
    loop = make_loop(clip.motion, clip.anatomy, clip.contacts, in_place)
    return joints(repeated(loop.motion, 2)), loop


def play_lock(clip: Clip) -> Array:
    """With contacts found anew, since the clip may have been spoilt."""
    return joints(lock_feet(clip.motion, clip.anatomy, find_contacts(clip.motion, clip.anatomy)))
