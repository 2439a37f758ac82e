"""Bringing a capture into the scene, at its true speed."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Key, Object

from ..algorithms.body import transfer
from ..algorithms.formats.bvh import standing
from ..algorithms.formats.capture import Capture, LoosePoints, Performer
from ..algorithms.motion import gaps, limits
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from . import importers, keys, records, writing
from .armatures import build_armature, leave_edit_modes, read_rig, select_only
from .loose_points import add_empties
from .rig import Rig
from .slots import SLOTTED, Slot
from .takes import keyed_rig, read_take, slot_timing, split_curves
from .timing import Timing, scene_fps, set_scene_fps
from .units import unit_scale

FIRST_FRAME = 1.0
LONGEST_NAME = 63  # bytes
CORRECTION: records.Field[float] = records.Field("correction")  # on an empty
UNTELLING_NAMES = re.compile(r"(Take|Anim|Animation|Scene|mixamo\.com|Unreal Take|)[ _.\d]*")
FBX_LAYER = re.compile(r"\|[^|]*Layer[^|]*$")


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


def follow(old: Timing, new: Timing) -> None:
    """A scene that showed just the old take shows just the new one. Any other is long enough."""
    scene = bpy.context.scene
    cover(new, abs(scene.frame_start - old.first) < 1 and abs(scene.frame_end - old.last) < 1)


def _all_data() -> set[ID]:
    """Shape keys are left out, since they go with their mesh."""
    kinds = [each.identifier for each in bpy.data.bl_rna.properties if each.type == "COLLECTION"]
    return {b for kind in kinds for b in getattr(bpy.data, kind) if not isinstance(b, Key)}


def undoing() -> tuple[set[ID], Callable[[], None]]:
    """The data that is there now, and a function that removes whatever is imported from now on."""
    scene, view_layer = bpy.context.scene, bpy.context.view_layer
    before, active, selected = (
        _all_data(),
        view_layer.objects.active,
        view_layer.objects.selected[:],
    )
    mode, rate = active.mode if active else "OBJECT", (scene.render.fps, scene.render.fps_base)
    frames = scene.frame_start, scene.frame_end

    def undo() -> None:
        leave_edit_modes()
        bpy.data.batch_remove(list(_all_data() - before))
        select_only(selected)
        view_layer.objects.active = active
        scene.render.fps, scene.render.fps_base = rate
        scene.frame_start, scene.frame_end = frames
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode=mode)

    return before, undo


@contextmanager
def undone_on_failure() -> Iterator[set[ID]]:
    """Gives the data that was there before."""
    before, undo = undoing()
    try:
        yield before
    except BaseException:
        undo()
        raise


def shortened(name: str) -> str:
    """Blender 4.2 would cut a bone's name in the middle of a letter."""
    return name.encode(errors="replace")[:LONGEST_NAME].decode(errors="ignore")


def add_motion(
    motion: Motion, name: str, first: float = FIRST_FRAME
) -> tuple[Object, tuple[str, ...]]:
    """A new, active armature that plays the motion; and its bones' names in the motion's order."""
    is_first, name = not _is_animated(), shortened(name)
    with undone_on_failure():
        skeleton = replace(motion.skeleton, names=tuple(map(shortened, motion.skeleton.names)))
        armature, names = build_armature(skeleton, name)
        if len(armature.pose.bones) < len(names) - 1:
            raise UserError(f'"{name}" has bones too small for Blender: check its offsets')
        rig = read_rig(armature, {})
        if is_first:
            set_scene_fps(motion.rate)
        timing = Timing(first, scene_fps() / motion.rate, len(motion), scene_fps())
        motion = transfer.reordered(
            replace(motion, skeleton=replace(motion.skeleton, names=names)), rig.skeleton
        )
        turning = {(bone, "rotation") for bone in range(1, len(names))}
        slot = writing.create(armature, rig, name, writing.all_curves(rig, motion, turning), timing)
        writing.activate(armature, slot)
    cover(timing, exactly=is_first)
    return armature, names[1:]


def add_capture(
    capture: Capture, name: str, life_size: bool = True
) -> tuple[list[Object], list[Object]]:
    """An armature for each performer, and an empty for each point.

    The armatures, or else the empties, are selected, and the first is active.
    With `life_size`, the capture's metres become the scene's units.
    """
    if life_size and (unit := unit_scale()) != 1:
        capture = capture.scaled(1 / unit)
    armatures, empties = [], []
    with undone_on_failure():
        for number, performer in enumerate(capture.performers, 1):
            numbered = f"{name} {number}" if number > 1 else name
            armatures.append(_add_performer(performer, performer.name or numbered))
        if capture.points:
            empties = _add_points(capture.points, name)
    if len(armatures) != 1 or empties:  # else it is selected, and an update would copy its keys
        select_only(armatures or empties)
    return armatures, empties


def _add_performer(performer: Performer, name: str) -> Object:
    armature, bones = add_motion(performer.motion, name)
    if performer.header:
        records.BVH_HEADER.set(armature.data, replace(performer.header, bones=bones))
    renamed = dict(zip(performer.motion.skeleton.names[1:], bones, strict=True))
    for field, named in ((records.ROLES, performer.roles), (records.HUMANOID, performer.humanoid)):
        field.set(armature, {key: renamed[bone] for key, bone in named.items()} or None)
    return armature


def _add_points(points: LoosePoints, name: str) -> list[Object]:
    leave_edit_modes()
    if is_first := not _is_animated():
        set_scene_fps(points.rate)
    timing = Timing(FIRST_FRAME, scene_fps() / points.rate, len(points.positions), scene_fps())
    points = replace(points, names=tuple(map(shortened, points.names)))
    empties = add_empties(points, shortened(name), timing)
    cover(timing, exactly=is_first)
    return empties


def import_with_blender(path: Path, life_size: bool) -> Object:
    """FBX and glTF. Gives the animated armature with the most bones, and makes it active."""
    is_first = not _is_animated()
    with undone_on_failure() as before:
        leave_edit_modes()
        keyed_fps = importers.read(path)
        new = sorted(_all_data() - before, key=lambda block: block.name)
        actions = [block for block in new if isinstance(block, Action)]
        armatures = [o for o in new if isinstance(o, Object) and o.type == "ARMATURE"]
        rigs = {o: read_rig(o, {}) for o in armatures if o.pose.bones}
        clips = {o: found for o, rig in rigs.items() if (found := _clips(o, rig, actions))}
        if not clips:
            lack = "no animation on its armature" if armatures else "no armature"
            way = "export it again with the animated skeleton"
            way += ", or bring a character in with File > Import" * bool(armatures)
            raise UserError(f"{path.name} has {lack}: {way}")
        armature = max(clips, key=lambda o: len(o.pose.bones))
        rig = rigs[armature]
        timings = {slot: slot_timing(slot, rig) for slot in clips[armature]}
        # A file may open on a pose, with the performance in another take.
        slot = next((slot for slot, timing in timings.items() if timing.count > 2), None)
        slot = slot or max(timings, key=lambda each: timings[each].count)
        if timings[slot].count < 2:
            raise UserError(f"{path.name} has only one frame: choose a capture that moves")
        limits.check_take(timings[slot].count, len(rig.bones), path.name)
        keyed = replace(timings[slot], fps=keyed_fps)
        if is_first:
            set_scene_fps(keyed.rate)
        for action in actions:
            for each in [Slot(action, s) for s in action.slots] if SLOTTED else [Slot(action)]:
                for curve in each.curves():
                    keys.stretch(curve, scene_fps() / keyed_fps, keyed.first, FIRST_FRAME)
                records.FPS.set(each, scene_fps())
        for other, slots in clips.items():
            _free_moving_bones(other, rigs[other], slots)
            _adopt(other, slots, shortened(path.stem))
        slot.assign(armature.animation_data)
        if life_size:
            _rescale(armature, slot, [o for o in new if isinstance(o, Object) and not o.parent])
    select_only([armature])
    cover(slot_timing(slot, rig), exactly=is_first)
    return armature


def _rescale(armature: Object, slot: Slot, tops: list[Object]) -> None:
    """Where the file's unit is plainly wrong, its objects go under an empty that corrects it."""
    take = read_take(armature, slot, keyed_rig(armature))
    sample = {channel: values[:: len(values) // 200 + 1] for channel, values in take.curves.items()}
    motion = gaps.bridged(take.rig.to_motion(sample))
    in_metres = np.diag([*[unit_scale()] * 3, 1]) @ motion.skeleton.placement
    unit = standing.corrected_unit(
        replace(motion, skeleton=replace(motion.skeleton, placement=in_metres))
    )
    if unit != 1:
        carrier = bpy.data.objects.new(f"{armature.name} scale", None)
        bpy.context.scene.collection.objects.link(carrier)
        carrier.scale, carrier.empty_display_size = (unit,) * 3, 0.2 / unit
        CORRECTION.set(carrier, unit)
        for top in tops:
            top.parent = carrier
        bpy.context.view_layer.update()


def correction_of(armature: Object) -> float:
    """By how much an FBX or glTF file was scaled on import."""
    top = armature
    while top.parent:
        top = top.parent
    return CORRECTION.get(top) or 1.0


def _clips(armature: Object, rig: Rig, actions: list[Action]) -> list[Slot]:
    """The file's takes for this armature, the active one first."""
    data = armature.animation_data
    if not data:
        return []
    holders: list[Any] = [data, *(strip for track in data.nla_tracks for strip in track.strips)]
    slots = [Slot.of(holder, armature) for holder in holders if holder.action]
    # The FBX importers leave further takes unassigned.
    for action in actions:
        slot = Slot.find(action, armature)
        is_slotted = slot.slot and slot.slot.name_display == armature.name
        if is_slotted or action.name.startswith(f"{armature.name}|"):
            slots.append(slot)
    return [slot for slot in dict.fromkeys(slots) if split_curves(slot, rig)[0]]


def _free_moving_bones(armature: Object, rig: Rig, slots: list[Slot]) -> None:
    """The FBX importer connects a bone that starts at its parent's tail, and so pins it there."""
    least = 1e-4 * np.abs(rig.skeleton.rest_offsets).max()
    moving = {
        rig.skeleton.names[bone]
        for slot in slots
        for (bone, kind), curves in split_curves(slot, rig)[0].items()
        if kind == "translation" and rig.bones[bone].connected
        if any(np.abs(keys.read_keys(curve)[:, 1]).max() > least for curve in curves)
    }
    if moving:
        select_only([armature])
        bpy.ops.object.mode_set(mode="EDIT")
        for name in moving:
            armature.data.edit_bones[name].use_connect = False
        leave_edit_modes()


def _adopt(armature: Object, slots: list[Slot], stem: str) -> None:
    """Stamps the takes, and gives them back the names that they have in the file."""
    rig, names = read_rig(armature, {}), {}
    for track in armature.animation_data.nla_tracks:
        for strip in track.strips:
            names[strip.action] = track.name
            strip.action_frame_end = strip.action.frame_range[1]
            strip.action_frame_start = strip.frame_start_ui = strip.action.frame_range[0]
    for slot in slots:
        writing.stamp(slot, rig, scene_fps())
        writing.protect(slot)
        name = re.sub(rf"^({re.escape(armature.name)}\|)+", "", slot.name)
        name = names.get(slot.action) or FBX_LAYER.sub("", name)
        slot.action.name = stem if len(slots) == 1 and UNTELLING_NAMES.fullmatch(name) else name
