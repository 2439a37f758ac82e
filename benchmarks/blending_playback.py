"""What Blender plays of a join, a loop and a lock, made by the workflows behind the buttons."""

from collections.abc import Sequence

import bpy

from ..algorithms.blending.loops import Loop
from ..algorithms.blending.sequence import Arrangement, Clip
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array
from ..workflows import stacks
from ..workflows.sequences import Entry, sequence
from .in_blender import heads, staged


def joints(motion: Motion) -> Array:
    """(frames, bones, 3): the bones' heads, without the object."""
    return forward(motion).heads[:, 1:]


def _played(clip: Clip, count: int) -> Array:
    return heads(bpy.context.view_layer.objects.active, count, clip.motion.skeleton.names[1:])


def play_sequence(clips: Sequence[Clip]) -> tuple[Array, Arrangement]:
    armature = staged(*(clip.motion for clip in clips))
    arrangement = sequence(armature, [Entry(str(n)) for n in range(len(clips))]).run().arrangement
    return _played(clips[0], len(arrangement.played())), arrangement


def play_crossfade(earlier: Clip, later: Clip, length: int) -> Array:
    """Two strips as they are, overlapping by `length` frames."""
    data = staged(earlier.motion, later.motion).animation_data
    data.action, start = None, len(earlier.motion) - length
    data.nla_tracks.new().strips.new("Earlier", 1, bpy.data.actions["0"])
    upper = data.nla_tracks.new().strips.new("Later", start, bpy.data.actions["1"])
    upper.extrapolation, upper.blend_in = "HOLD_FORWARD", length
    return _played(earlier, start + len(later.motion) - 1)


def play_loop(clip: Clip, in_place: bool) -> tuple[Array, Loop]:
    """Two cycles."""
    loop = (
        stacks.add(staged(clip.motion), "make_loop", {"in_place": in_place})
        .run()
        .found["make_loop"]
    )
    return _played(clip, 2 * len(loop.motion) - 1), loop


def play_lock(clip: Clip) -> Array:
    stacks.add(staged(clip.motion), "lock_feet", {}).run()
    return _played(clip, len(clip.motion))
