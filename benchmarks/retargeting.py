"""Retargeting raw captures, beside a plain copy of rotations, as Blender plays the results."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import playback
from bpy.types import Object

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, dot, length, unit
from ..scene.armatures import build_armature, select_only
from ..workflows.retargeting.matching import match_bones
from .common import print_table
from .editing_playback import Played, addon, ops, walk
from .figures import save_sheet
from .in_blender import empty_scene, staged

WALKS = ("16_15", "16_17", "16_21", "16_32", "16_47", "16_35")  # the last one is a run
OTHER = "actions/143_32.bvh"  # 43 joints


def with_legs(motion: Motion, factor: float) -> Object:
    """A new armature without an action, whose thighs and shins are that much longer."""
    skeleton = motion.skeleton
    offsets, tips = skeleton.rest_offsets.copy(), skeleton.tips.copy()
    for leg in find_anatomy(motion).legs:
        offsets[[leg.lower, leg.end or leg.lower]] *= factor
        tips[[leg.upper, leg.lower]] *= factor
    return build_armature(replace(skeleton, rest_offsets=offsets, tips=tips), "Target")[0]


def character(path: Path) -> Any:
    """The file's armature at rest, without its animation."""
    ops.import_capture(filepath=str(path))
    armature: Any = bpy.context.object
    armature.animation_data_clear()
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    return armature


def retarget(source: Object, target: Object) -> None:
    select_only([source])
    ops.retarget(target=target.name)
    select_only([target])


def copy_rotations(source: Any, target: Any) -> None:
    """Copy Rotation on every matched bone and Copy Location on the hips, then Bake Action."""
    pairs = [pair for pair in match_bones(source, target, {}).run().bone_map.items() if pair[1]]
    for kind, chosen in (("COPY_ROTATION", pairs), ("COPY_LOCATION", pairs[:1])):
        for own, other in chosen:
            constraint = target.pose.bones[own].constraints.new(kind)
            constraint.target, constraint.subtarget = source, other
    select_only([target])
    first, last = map(round, source.animation_data.action.frame_range)
    bpy.ops.nla.bake(
        frame_start=first,
        frame_end=last,
        only_selected=False,
        visual_keying=True,
        clear_constraints=True,
        bake_types={"POSE"},
    )


METHODS = (retarget, copy_rotations)


def limbs(take: Played) -> Array:
    """(frames, 4, 3, 3): the three main joints of each limb."""
    chosen = (*take.anatomy.legs, *take.anatomy.arms)
    bones = [[limb.upper, limb.lower, limb.end or 0] for limb in chosen]
    return take.points[:, np.array(bones) - 1]


def degrees_apart(a: Array, b: Array) -> float:
    """Between the thighs, shins, upper arms and forearms, on average."""
    cosines = dot(*(unit(np.diff(joints, axis=2)) for joints in (a, b)))
    return float(np.degrees(np.arccos(np.clip(cosines, -1, 1))).mean())


def ankle_slide(take: Played) -> float:
    """Not every skeleton has toes."""
    return float(playback.slide(limbs(take)[:, :2, 2], take.motion.rate, take.anatomy.size))


def off_the_floor(take: Played, source: Played) -> float:
    """Millimetres by which the feet stand higher than the source's."""
    ours, theirs = (np.median(each.feet()[..., 2].min(axis=1)) for each in (take, source))
    return float(1000 * (ours - theirs))


def other_skeletons(captures: Path) -> None:
    rows = []
    for path in (OTHER, "exporters/cesium_man.glb"):
        for name in WALKS:
            row: list[object] = [Path(path).stem, name]
            for method in METHODS:
                source = staged(walk(captures, name))
                before = Played.now()
                method(source, character(captures / path))
                after = Played.now()
                row += [
                    degrees_apart(limbs(before), limbs(after)),
                    ankle_slide(after) / ankle_slide(before),
                ]
            rows.append(row)
    header = ["target", "take", "degrees", "slide", "plain copy: degrees", "slide"]
    print_table("Limb directions, and the ankles' slide over the source's", header, rows)


def other_legs(captures: Path) -> None:
    rows = []
    for factor in (0.7, 1.3):
        for name in WALKS:
            motion = walk(captures, name)
            row: list[object] = [f"{factor:.0%}", name]
            for method in METHODS:
                source = staged(motion)
                before = Played.now()
                method(source, with_legs(motion, factor))
                after = Played.now()
                row += [after.slide() / before.slide(), after.pop() / before.pop()]
                row.append(round(off_the_floor(after, before)))
            rows.append(row)
    header = ["legs", "take", "slide", "pop", "mm off the floor", "plain copy: slide", "pop", "mm"]
    print_table("Other legs: slide and pop over the source's", header, rows)


def there_and_back(captures: Path) -> None:
    rows = []
    for way in (OTHER, 0.7, 1.3):
        for name in WALKS:
            motion = walk(captures, name)
            source = staged(motion)
            before = Played.now()
            other = character(captures / way) if isinstance(way, str) else with_legs(motion, way)
            retarget(source, other)
            retarget(other, with_legs(motion, 1))
            apart = 100 * length(Played.now().points - before.points) / before.anatomy.size
            rows.append([way, name, float(apart.mean()), float(apart.mean(axis=0).max())])
    header = ["by way of", "take", "mean", "worst joint"]
    print_table("There and back, in percent of the size", header, rows)


def speed(captures: Path) -> None:
    times = []
    for method in METHODS:
        empty_scene()
        ops.import_capture(filepath=str(captures / "takes" / "86_02.bvh"))
        source: Any = bpy.context.object
        target, started = character(captures / OTHER), time.process_time()
        method(source, target)
        times.append(time.process_time() - started)
    header = ["Retarget", "constraints and Bake Action", "ratio"]
    print_table("86_02 to 43 joints, seconds of CPU", header, [[*times, times[1] / times[0]]])


def run(captures: Path) -> None:
    with addon():
        for figure in (other_skeletons, other_legs, there_and_back, speed):
            figure(captures)


def draw(captures: Path) -> None:
    motion, rows = walk(captures, "16_21"), {}
    with addon():
        rows["The capture"] = Played.of(motion)
        for method, title in zip(METHODS, ("Retarget", "Plain copy"), strict=True):
            method(staged(motion), with_legs(motion, 0.7))
            rows[f"{title}: legs 30% shorter"] = Played.now()
        retarget(staged(motion), character(captures / "exporters" / "cesium_man.glb"))
        rows["Retarget: Cesium Man"] = Played.now()
    floor = rows["The capture"].anatomy.floor
    shown = {title: (t.motion, replace(t.anatomy, floor=floor)) for title, t in rows.items()}
    save_sheet("retargeting", shown, 1.1)
