"""Having Blender play an armature by itself, and noting where its bones go."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.numerics.arrays import Array
from . import keys
from .mixes import Mix
from .rig import Rig, property_name
from .slots import Slot

TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
PLAYING_ALONE = {
    "use_nla": False,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
    "action_influence": 1.0,
}


@dataclass(frozen=True, eq=False)
class Seen:
    """Matrices (frames, 4, 4)."""

    world: Array  # the object's
    above: Array  # the space in which the object's own transform is
    bones: Mapping[str, Array]  # in the armature's space


Watch = Callable[[Array, Iterable[str]], Seen]


@contextmanager
def watching(armature: Object, rig: Rig, played: Slot | Mix, modifiers: bool) -> Iterator[Watch]:
    """Gives a function that plays frames of that action alone, or of that mix.

    Channels without keys rest as in `rig`. The armature plays in a scene of its own, so only what
    it depends on is evaluated, and no mesh that it deforms.
    """
    with ExitStack() as stack:
        stack.enter_context(pose_kept(armature))
        _pose_as(armature, rig)
        if isinstance(played, Mix):
            stack.enter_context(played.alone())
        else:
            stack.enter_context(playing_alone(armature, played))
            for curve in (curve for curve in played.curves() if curve.modifiers and not modifiers):
                stack.enter_context(keys.modifiers_muted(curve))
        if armature.data.pose_position != "POSE":
            stack.enter_context(changed(armature.data, {"pose_position": "POSE"}))
        if armature.hide_viewport:
            stack.enter_context(changed(armature, {"hide_viewport": False}))
        scene, render = bpy.data.scenes.new("Smooth & Segment"), bpy.context.scene.render
        stack.callback(bpy.data.scenes.remove, scene)
        scene.render.fps, scene.render.fps_base = render.fps, render.fps_base
        scene.collection.objects.link(armature)
        yield lambda frames, bones: _watch(scene, armature, frames, list(bones))


def _watch(scene: Any, armature: Object, frames: Array, names: list[str]) -> Seen:
    rows = [armature.pose.bones.find(name) for name in names]
    every: Any = np.empty((len(armature.pose.bones), 4, 4), np.float32)
    poses = np.empty((len(rows), len(frames), 4, 4), np.float32)
    worlds, owns = np.empty((2, len(frames), 4, 4))
    for sample, frame in enumerate(frames.round(4).tolist()):
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        played = armature.evaluated_get(scene.view_layers[0].depsgraph)
        played.pose.bones.foreach_get("matrix", every.ravel())
        poses[:, sample] = every[rows].swapaxes(1, 2)
        worlds[sample] = np.array(played.matrix_world)
        owns[sample] = np.array(played.matrix_basis.inverted_safe())
    return Seen(worlds, worlds @ owns, dict(zip(names, poses, strict=True)))


@contextmanager
def changed(owner: Any, values: Mapping[str, Any]) -> Iterator[None]:
    before = {name: getattr(owner, name) for name in values}
    try:
        for name, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(owner, name, value)


def _pose_as(armature: Object, rig: Rig) -> None:
    for bone, kind in rig.channels():
        owner = armature.pose.bones[rig.skeleton.names[bone]] if bone else armature
        name, values = property_name(rig.bones[bone].mode, kind), getattr(rig.bones[bone], kind)
        if getattr(owner, name)[:] != values:
            setattr(owner, name, values)


@contextmanager
def pose_kept(armature: Object) -> Iterator[None]:
    """Blender drops a pose that is not keyed yet, and leaves a channel where any action put it."""
    owners = (armature, *armature.pose.bones)
    pose = [(owner, name, getattr(owner, name)[:]) for owner in owners for name in TRANSFORMS]
    try:
        yield
    finally:
        bpy.context.view_layer.update()
        for owner, name, values in pose:
            if getattr(owner, name)[:] != values:
                setattr(owner, name, values)


@contextmanager
def playing_alone(armature: Object, slot: Slot | None) -> Iterator[None]:
    """Also for props and shape keys. Without a slot, no keys play."""
    had_data = armature.animation_data is not None
    data = armature.animation_data_create()
    before = Slot.of(data, armature) if data.action else None
    try:
        data.action = None
        if slot:
            slot.assign(data)
        with changed(data, PLAYING_ALONE):
            yield
    finally:
        data.action = None
        if before:
            before.assign(data)
        if not had_data:
            armature.animation_data_clear()
