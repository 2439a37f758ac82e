"""Faces and props in Blender, and what they play."""

import bpy
import numpy as np

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.scene import keys
from smooth_and_segment.scene.slots import Slot

SWORD = ((-0.02, -0.15, -0.01), (0.02, 0.8, 0.01))


def mesh(name, box=((0, 0, 0), (0.1, 0.1, 0.1))):
    data = bpy.data.meshes.new(name)
    data.from_pydata([box[0], box[1], (box[0][0], box[1][1], box[0][2])], [], [(0, 1, 2)])
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    bpy.context.view_layer.update()
    return thing


def key(owner, name, curves, frames):
    """`curves` has values by data path and index."""
    slot = Slot.new(name, owner)
    for (path, index), values in curves.items():
        keys.write_keys(slot.curve(path, index, ""), np.asarray(frames, float), np.asarray(values))
    slot.assign(owner.animation_data_create())
    return slot.action


def add_face(armature, curves, name="Head", frames=None):
    """A mesh with these shape keys, played from frame 1. None stands for no curve."""
    head = mesh(name)
    if armature:
        head.modifiers.new("Armature", "ARMATURE").object = armature
    head.shape_key_add(name="Basis")
    blocks = {each: head.shape_key_add(name=each) for each in curves}
    for block in blocks.values():
        block.value = 0
    keyed = {(blocks[n].path_from_id("value"), 0): v for n, v in curves.items() if v is not None}
    if keyed:
        frames = 1 + np.arange(len(next(iter(keyed.values())))) if frames is None else frames
        key(head.data.shape_keys, f"{name} capture", keyed, frames)
    return head


def add_prop(path, name="Sword", box=SWORD):
    """An object that follows the path from frame 1, or an empty without a box."""
    thing = mesh(name, box) if box else bpy.data.objects.new(name, None)
    if not box:
        bpy.context.scene.collection.objects.link(thing)
    thing.rotation_mode = "QUATERNION"
    curves = {("location", i): v for i, v in enumerate(path.places.T)}
    curves |= {("rotation_quaternion", i): v for i, v in enumerate(path.turns.T)}
    key(thing, f"{name} track", curves, 1 + np.arange(len(path)))
    return thing


def at_frames(frames, read):
    rows = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame // 1), subframe=float(frame % 1))
        rows.append(read())
    return np.array(rows)


def shape(head, name, frames):
    return at_frames(frames, lambda: head.data.shape_keys.key_blocks[name].value)


def matrices(thing, frames):
    return at_frames(frames, lambda: np.array(thing.matrix_world))


def hand_name(motion, side):
    return motion.skeleton.names[find_anatomy(motion).arms[side].end]


def on_prop(thing, armature, bone, frames):
    """Where the bone's head is in the prop's space."""

    def read():
        head = armature.matrix_world @ armature.pose.bones[bone].head
        return (thing.matrix_world.inverted() @ head)[:]

    return at_frames(frames, read)


def spread(points):
    """The largest distance from their median."""
    return float(np.linalg.norm(points - np.median(points, axis=0), axis=1).max())
