"""Putting takes into Blender, and seeing what Blender plays."""

from functools import cache

import bpy
import numpy as np

from smooth_and_segment.algorithms.demo.take import demo_take, perform
from smooth_and_segment.scene import importing, takes
from smooth_and_segment.scene.keys import read_keys
from smooth_and_segment.scene.slots import Slot

ops = bpy.ops.smooth_segment


@cache
def performance(*script, rate=30.0):
    """A clean motion: any of "walk", "walk left", "walk right", "jump", "wave" and "squat"."""
    return perform(script, rate)


@cache
def demo(rate=30.0):
    return demo_take(rate=rate)


def add(motion, name="Take"):
    """A new, active armature that plays the motion from frame 1."""
    return importing.add_motion(motion, name)[0]


def played(armature, frames=None):
    """World positions (frames, bones, 2, 3) of the heads and tails, as Blender evaluates them."""
    scene = bpy.context.scene
    rows = []
    for frame in range(scene.frame_start, scene.frame_end + 1) if frames is None else frames:
        scene.frame_set(int(frame // 1), subframe=float(frame % 1))
        ends = np.empty((2, len(armature.pose.bones) * 3), np.float32)
        armature.pose.bones.foreach_get("head", ends[0])
        armature.pose.bones.foreach_get("tail", ends[1])
        world = np.array(armature.matrix_world)
        rows.append(ends.reshape(2, -1, 3).swapaxes(0, 1) @ world[:3, :3].T + world[:3, 3])
    return np.array(rows)


def bone_index(armature, name):
    """A bone's place in what `played` returns."""
    return armature.pose.bones.find(name)


def distance(a, b):
    """The largest distance between corresponding points."""
    return float(np.linalg.norm(a - b, axis=-1).max())


def current(armature):
    """The slot of the current take."""
    return takes.current_slot(armature)


def keys_of(action, armature):
    """Every key of an action, to tell whether it has been altered."""
    curves = Slot.find(action, armature).curves()
    return {(c.data_path, c.array_index): read_keys(c).tobytes() for c in curves}


def strips(armature):
    """The playing NLA strips, in the order of time."""
    tracks = [track for track in armature.animation_data.nla_tracks if not track.mute]
    return sorted((s for track in tracks for s in track.strips), key=lambda s: s.frame_start)


def marker_list():
    return sorted((marker.frame, marker.name) for marker in bpy.context.scene.timeline_markers)


def scene_state():
    """What a refused operator must leave as it was."""
    scene = bpy.context.scene
    animated = [(o.name, o.animation_data) for o in bpy.data.objects if o.animation_data]
    return (
        [(kind, getattr(bpy.data, kind).keys()) for kind in ("objects", "actions", "armatures")],
        [(name, data.action and data.action.name) for name, data in animated],
        [
            (track.name, track.mute, [(s.name, s.frame_start, s.frame_end) for s in track.strips])
            for _, data in animated
            for track in data.nla_tracks
        ],
        marker_list(),
        (scene.render.fps, scene.render.fps_base, scene.frame_start, scene.frame_end),
    )


def refusal(operator, **arguments):
    """The message with which an operator refuses. It must be one line and change nothing."""
    before = scene_state()
    try:
        operator(**arguments)
    except RuntimeError as error:
        message = str(error).strip()
    else:
        raise AssertionError("the operator did not refuse")
    assert "Traceback" not in message and "\n" not in message, message
    assert scene_state() == before
    return message


def save_and_reopen(folder):
    """Gives the active object of the reopened file."""
    path = str(folder / "saved.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    return bpy.context.view_layer.objects.active
