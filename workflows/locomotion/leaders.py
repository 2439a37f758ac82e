"""Where an object that is followed goes."""

import bpy
import numpy as np
from bpy.types import Object

from ...algorithms.numerics.arrays import Array, length
from ...scene import playback, surroundings, takes
from ...scene.timing import scene_fps


def glimpses(every: float, longest: float, shortest: float = 0) -> tuple[Array, Array]:
    """Seconds and frames, from the scene's first frame to its last or just beyond."""
    scene, fps = bpy.context.scene, scene_fps()
    seconds = np.clip((scene.frame_end - scene.frame_start) / fps, shortest, longest)
    times = every * np.arange(int(seconds / every) + 2)
    return times, scene.frame_start + times * fps


def track(leader: Object, every: float, longest: float, still: float) -> tuple[Array, Array]:
    """Seconds and places (times, 3), until it stays within `still` of where it ends."""
    times, frames = glimpses(every, longest)
    points = surroundings.places(leader, frames, _hips(leader))
    moving = np.flatnonzero(length(points - points[-1]) > still)
    stop = moving[-1] + 2 if len(moving) else 1
    return times[:stop], points[:stop]


def _hips(leader: Object) -> str:
    """A capture leaves its object behind."""
    if leader.type != "ARMATURE" or not playback.playing_slots(leader):
        return ""
    anatomy = takes.current_take(leader).anatomy
    return anatomy.skeleton.names[anatomy.hips]
