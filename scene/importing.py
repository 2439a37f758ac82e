"""Bringing a capture into the scene, at its true speed."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object

from ..algorithms.motion import fitting
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from . import keys, records, writing
from .armatures import build_armature, leave_edit_modes, read_rig, select_only
from .slots import SLOTTED, Slot
from .takes import slot_timing
from .timing import Timing, scene_fps, set_scene_fps

FIRST_FRAME = 1.0
KINDS_OF_DATA = (
    *("objects", "armatures", "actions", "meshes", "curves", "materials", "images"),
    *("cameras", "lights", "collections", "node_groups"),
)


def _is_animated() -> bool:
    """Whether changing the scene's rate would change something that is there."""
    scene = bpy.context.scene
    return bool(
        bpy.data.actions or scene.timeline_markers or bpy.data.sounds or bpy.data.movieclips
    )


def cover(timing: Timing, exactly: bool = False) -> None:
    """Sets the scene's frame range to the take, or else makes it long enough."""
    scene = bpy.context.scene
    last = math.ceil(timing.last - keys.ON_KEY)
    if exactly:
        scene.frame_start = max(math.floor(timing.first + keys.ON_KEY), 0)
    scene.frame_end = last if exactly else max(scene.frame_end, last)


def _all_data() -> set[ID]:
    return {block for kind in KINDS_OF_DATA for block in getattr(bpy.data, kind)}


@contextmanager
def _undone_on_failure() -> Iterator[set[ID]]:
    """Gives the data that was there before."""
    before, view_layer, render = _all_data(), bpy.context.view_layer, bpy.context.scene.render
    active, selected = view_layer.objects.active, view_layer.objects.selected[:]
    rate = render.fps, render.fps_base
    try:
        yield before
    except BaseException:
        leave_edit_modes()
        bpy.data.batch_remove(list(_all_data() - before))
        select_only(selected)
        view_layer.objects.active = active
        render.fps, render.fps_base = rate
        raise


def add_motion(motion: Motion, name: str) -> tuple[Object, tuple[str, ...]]:
    """A new, active armature that plays the motion; and its bones' names in the motion's order."""
    is_first = not _is_animated()
    with _undone_on_failure():
        armature, names = build_armature(motion.skeleton, name)
        rig = read_rig(armature, {})
        if is_first:
            set_scene_fps(motion.rate)
        timing = Timing(FIRST_FRAME, scene_fps() / motion.rate, len(motion), scene_fps())
        motion = fitting.reordered(
            replace(motion, skeleton=replace(motion.skeleton, names=names)), rig.skeleton
        )
        turning = {(bone, "rotation") for bone in range(1, len(names))}
        slot = writing.create(armature, rig, name, writing.all_curves(rig, motion, turning), timing)
        writing.activate(armature, slot)
    cover(timing, exactly=is_first)
    return armature, names[1:]


def import_with_blender(path: Path) -> Object:
    """FBX and glTF. Gives the animated armature with the most bones, and makes it active."""
    is_first, render = not _is_animated(), bpy.context.scene.render
    rate = render.fps, render.fps_base
    leave_edit_modes()
    with _undone_on_failure() as before:
        _run_importer(path)
        keyed_fps = scene_fps()  # the FBX importers set the file's rate; glTF's uses the scene's
        render.fps, render.fps_base = rate
        new = _all_data() - before
        objects = [block for block in new if isinstance(block, Object)]
        armatures = [o for o in objects if o.type == "ARMATURE"]
        animated = [o for o in armatures if o.animation_data and o.animation_data.action]
        if not animated:
            lack = "no animation on its armature" if armatures else "no armature"
            raise UserError(f"{path.name} has {lack}: export it again with the animated skeleton")
        armature = max(animated, key=lambda o: (len(o.pose.bones), o.name))
        rig = read_rig(armature, {})
        slot = Slot.of(armature.animation_data, armature)
        keyed = replace(slot_timing(slot, rig), fps=keyed_fps)
        if is_first:
            set_scene_fps(keyed.rate)
        for action in (block for block in new if isinstance(block, bpy.types.Action)):
            for each in [Slot(action, s) for s in action.slots] if SLOTTED else [Slot(action)]:
                for curve in each.curves():
                    keys.stretch(curve, scene_fps() / keyed_fps, keyed.first, FIRST_FRAME)
                records.FPS.set(each, scene_fps())
        for other in animated:
            _stamp_actions(other)
    select_only([armature])
    cover(slot_timing(slot, rig), exactly=is_first)
    return armature


def _stamp_actions(armature: Object) -> None:
    data, rig = armature.animation_data, read_rig(armature, {})
    strips = [strip for track in data.nla_tracks for strip in track.strips if strip.action]
    for holder in (data, *strips):
        slot = Slot.of(holder, armature)
        slot.assign(holder)
        writing.stamp(slot, rig, scene_fps())
        writing.protect(slot)
    for strip in strips:
        strip.action_frame_end = strip.action.frame_range[1]
        strip.action_frame_start = strip.action.frame_range[0]


def _run_importer(path: Path) -> None:
    operators: Any = bpy.ops
    try:
        if path.suffix.lower() != ".fbx":
            operators.import_scene.gltf(filepath=str(path))
        elif _is_binary_fbx(path):
            operators.import_scene.fbx(filepath=str(path))
        elif bpy.app.version >= (4, 5):
            operators.wm.fbx_import(filepath=str(path))
        else:
            raise UserError(
                f"{path.name} is not binary FBX, and Blender reads ASCII FBX only from 4.5 on: "
                "use a newer Blender, or export the file again as binary FBX or BVH"
            )
    except RuntimeError as error:
        raise UserError(
            f"{path.name} is damaged or cut off, so copy or export it again ({reason(error)})"
        ) from None


def _is_binary_fbx(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(18) == b"Kaydara FBX Binary"


def reason(error: RuntimeError) -> str:
    """The telling line of what an operator raised, which may hold a whole traceback."""
    lines = [line for line in str(error).splitlines() if line and not line.startswith("Location")]
    return "".join(lines[-1:]).removeprefix("Error: ")[:120]


def require_add_on(path: Path) -> None:
    """Blender's own importers and exporters can be switched off."""
    name, label = ("fbx", "FBX") if path.suffix.lower() == ".fbx" else ("gltf", "glTF 2.0")
    try:
        getattr(bpy.ops.export_scene, name).get_rna_type()
    except KeyError:
        raise UserError(
            f'The add-on "{label} format" is off: switch it on in Preferences > Add-ons'
        ) from None
