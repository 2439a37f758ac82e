"""Warp, goals and jumps on raw captures, as Blender plays the results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..algorithms.body.mass import centre_of_mass
from ..algorithms.constraints.flight import find_flights
from ..algorithms.feet.foot_constraints import stances
from ..algorithms.numerics.arrays import length
from .common import load, print_table, seconds
from .editing_playback import Played, addon, ops, walk
from .figures import save_sheet

WALKS = ("16_15", "16_21", "16_32", "16_47")
LIFT = np.array([0, 0, 0.25])
FALLOFF = 0.5


def lift_hand(take: Played) -> int:
    middle, hand = len(take.motion) // 2, take.anatomy.arms[1].end or 0
    name, target = take.motion.skeleton.names[hand], take.joint(hand)[middle] + LIFT
    ops.warp(bone=name, frame=middle + 1, target=target, falloff=FALLOFF)
    return middle


def _box(take: Played, height: float, halves: tuple[float, float, float]) -> None:
    armature, middle = bpy.context.object, take.joint(take.anatomy.hips)[len(take.motion) // 2]
    bpy.ops.mesh.primitive_cube_add(location=(*middle[:2], take.anatomy.floor + height))
    box: Any = bpy.context.object
    box.scale, bpy.context.view_layer.objects.active = halves, armature
    ops.add_goal(kind="OUTSIDE", object=box.name, frame_end=len(take.motion))


def _pin(take: Played) -> None:
    middle, name = len(take.motion) // 2, take.motion.skeleton.names[take.anatomy.arms[1].end or 0]
    ops.add_goal(kind="PIN", bone=name, frame_start=middle - 15, frame_end=middle + 15)


def _duck(take: Played) -> None:
    middle, height = len(take.motion) // 2, take.head_height() - 0.15
    ops.add_goal(kind="BELOW", height=height, frame_start=middle - 30, frame_end=middle + 30)


GOALS: dict[str, Callable[[Played], None]] = {
    "hand pinned for 0.25 s": _pin,
    "15 cm under the head joint for 0.5 s": _duck,
    "a kerb of 15 cm": lambda take: _box(take, 0, (1, 0.1, 0.15)),
    "a pillar of 30 cm": lambda take: _box(take, 1, (0.15, 0.15, 1.2)),
}


def warps(captures: Path) -> None:
    rows = []
    for name in WALKS:
        before = Played.of(walk(captures, name))
        middle, after = lift_hand(before), Played.now()
        change = after.points - before.points
        miss = length(change[middle, (before.anatomy.arms[1].end or 0) - 1] - LIFT)
        outside = np.abs(np.arange(len(change)) - middle) >= FALLOFF * before.motion.rate
        feet = length(after.feet() - before.feet()).max()
        rows.append([name, *(1000 * float(m) for m in (miss, length(change[outside]).max(), feet))])
    print_table("A hand lifted by 25 cm, in mm", ["take", "miss", "outside", "feet moved"], rows)


def goals(captures: Path) -> None:
    rows = []
    for title, add in GOALS.items():
        figures = []
        for name in WALKS:
            before = Played.of(walk(captures, name))
            add(before)
            time, after = seconds(ops.solve_goals), Played.now()
            miss = 1000 * getattr(bpy.context.object, "smooth_segment").goals.rows[0].miss  # noqa: B009
            figures.append([miss, after.slide() / before.slide(), after.pop() / before.pop(), time])
        rows.append([title, *np.max(figures, axis=0).tolist()])
    print_table("Goals, at worst over four walks", ["goal", "mm", "slide", "pop", "seconds"], rows)


def whole_take(captures: Path) -> None:
    """The time is given for 100 s of take, and as a multiple of smoothing the same take."""
    rows = []
    for name in ("86_02", "86_14"):
        before = Played.of(load(captures / "takes" / f"{name}.bvh"))
        height = float(np.median(before.points[..., 2].max(axis=1))) - 0.1
        ops.add_goal(kind="BELOW", height=height, frame_end=len(before.motion))
        time = seconds(ops.solve_goals)
        miss = 1000 * getattr(bpy.context.object, "smooth_segment").goals.rows[0].miss  # noqa: B009
        rows.append([name, miss, 100 * time / before.motion.duration, time / seconds(ops.smooth)])
    print_table("A ceiling over a whole take", ["take", "mm", "s for 100 s", "over Smooth"], rows)


def _flight(take: Played) -> list[float]:
    centres, rate = centre_of_mass(take.poses(), take.anatomy), take.motion.rate
    found = find_flights(centres, take.anatomy, stances(take.motion, take.anatomy, None), rate)[0]
    return [float(centres[:, 2].max()), (found.landing - found.take_off) / rate, found.fall]


def jumps(captures: Path) -> None:
    rows = []
    for name in ("16_01", "16_05"):
        before = Played.of(load(captures / "actions" / f"{name}.bvh"))
        ops.change_jump(higher=0.3)
        after = Played.now()
        old, new = _flight(before), _flight(after)
        rows.append([name, new[0] - old[0], old[1], new[1], new[2], after.pop() / before.pop()])
    header = ["take", "metres gained", "seconds in the air", "after", "fall, m/s²", "pop"]
    print_table("Jumps made 30 cm higher", header, rows)


def run(captures: Path) -> None:
    with addon():
        for figure in (warps, goals, whole_take, jumps):
            figure(captures)


def draw(captures: Path) -> None:
    with addon():
        lift_hand(before := Played.of(walk(captures, "16_21")))
        rows = {"The capture": before, "Warp: the right hand 25 cm higher": Played.now()}
        for title in list(GOALS)[1:3]:
            GOALS[title](Played.of(before.motion))
            ops.solve_goals()
            rows[f"Goal: {title}"] = Played.now()
        Played.of(load(captures / "actions" / "16_05.bvh"))
        ops.change_jump(higher=0.3, longer=0.4)
        rows["A jump, 30 cm higher and 40 cm longer"] = Played.now()
    save_sheet("constraints", {title: (t.motion, t.anatomy) for title, t in rows.items()}, 1.6)
