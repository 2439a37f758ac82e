"""Starting afresh, and opening and saving .blend files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.arrays import Array
from . import markers, mixes, records, writing
from .armatures import leave_edit_modes, select_only
from .slots import Slot

TIME_EDITORS = ("DOPESHEET_EDITOR", "NLA_EDITOR", "GRAPH_EDITOR")
VIEW_DISTANCE = 1.4  # diagonals of the box that the character moves in


def start_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def open_file(path: Path) -> None:
    """Runs none of the file's scripts, and makes an animated armature active."""
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=True, use_scripts=False)
    except RuntimeError:
        raise UserError(
            f"{path.name} is damaged, cut off or from a newer Blender than "
            f"{bpy.app.version_string}: copy it again, or use the Blender that saved it"
        ) from None
    objects = bpy.context.view_layer.objects
    if objects.active and objects.active.mode != "OBJECT":
        objects.active.hide_viewport = False  # a disabled object cannot leave its mode
        leave_edit_modes()
    armatures = [each for each in objects if each.type == "ARMATURE"]
    if not (animated := animated_armatures()):
        lack = "no animation on an armature" if armatures else "no armature"
        raise UserError(f"{path.name} has {lack} in its scene: save it with the animated skeleton")
    active = objects.active and (objects.active.find_armature() or objects.active)
    armature = max(animated, key=lambda each: (each == active, len(each.pose.bones), each.name))
    armature.animation_data.use_tweak_mode = False
    select_only([armature])


def _is_animated(armature: Object) -> bool:
    data = armature.animation_data
    return bool(data and (data.action or mixes.playing_tracks(armature)))


def animated_armatures() -> list[Object]:
    objects = bpy.context.view_layer.objects
    return [each for each in objects if each.type == "ARMATURE" and _is_animated(each)]


def count_clips(armature: Object) -> int:
    """The actions in the file that move bones."""
    slots = (Slot.find(action, armature) for action in bpy.data.actions)
    return sum(any(c.data_path.startswith("pose.bones") for c in slot.curves()) for slot in slots)


def keep_only(names: Mapping[Object, str]) -> None:
    """Each armature plays its action alone, and actions that nothing plays are not saved."""
    markers.clear(bpy.context.scene)
    for armature, name in names.items():
        tracks = armature.animation_data.nla_tracks
        for track in tracks[:]:
            tracks.remove(track)
        writing.activate(armature, Slot.find(bpy.data.actions[name], armature))
        records.AFTER.set(armature, None)
    for action in bpy.data.actions:
        if not action.library:
            action.asset_clear()
            action.use_fake_user = False
            for link, armature in product((records.SOURCE, records.ORIGIN), names):
                link.set(Slot.find(action, armature), None)


def save(armature: Object, points: Array, path: Path) -> None:
    """The file opens at the first frame, with the armature active and the points in view."""
    with _unevaluated(armature):
        select_only([armature])
        bpy.context.scene.frame_set(bpy.context.scene.frame_start)
        _show_points(points)
        _show_frame_range()
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True)
        except RuntimeError as error:
            reason = str(error).strip().removeprefix("Error: ")
            raise UserError(
                f"The .blend file cannot be saved ({reason}): check the folder"
            ) from None


@contextmanager
def _unevaluated(armature: Object) -> Iterator[None]:
    """Out of the scene's evaluation, but for the moment of saving.

    Every operator evaluates the scene, which copies the keys of the result and of its source.
    """
    was_disabled, handlers = armature.hide_viewport, bpy.app.handlers
    marked = records.MARKED.get(scene := bpy.context.scene)

    def disable(*_: Any) -> None:
        armature.hide_viewport = True
        records.MARKED.set(scene, None)

    def restore(*_: Any) -> None:
        armature.hide_viewport = was_disabled
        records.MARKED.set(scene, marked)
        armature.select_set(True)

    disable()
    handlers.save_pre.append(restore)
    handlers.save_post.append(disable)
    try:
        yield
    finally:
        handlers.save_pre.remove(restore)
        handlers.save_post.remove(disable)
        restore()


def _show_points(points: Array) -> None:
    low, high = points.min(axis=0), points.max(axis=0)
    distance = VIEW_DISTANCE * float(np.linalg.norm(high - low)) or 1.0
    for screen in bpy.data.screens:
        for area in screen.areas:
            space: Any = area.spaces.active
            if area.type == "VIEW_3D":
                space.region_3d.view_location = Vector((low + high) / 2)
                space.region_3d.view_distance = distance
                space.clip_end = max(space.clip_end, 10 * distance)


def _show_frame_range() -> None:
    """A timeline starts out showing 250 frames, which is two seconds of many captures."""
    operators: Any = bpy.ops
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in TIME_EDITORS:
                region = next(each for each in area.regions if each.type == "WINDOW")
                with bpy.context.temp_override(window=window, area=area, region=region):
                    if operators.anim.scene_range_frame.poll():
                        operators.anim.scene_range_frame()
