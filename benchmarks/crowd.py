"""Crowds on layouts that training never saw. It trains twice, which takes some minutes."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import playback

from ..algorithms.crowd.evolution import Evolution
from ..algorithms.crowd.network import shipped_weights
from ..algorithms.crowd.simulation import Rules, simulate
from ..algorithms.crowd.steering import Pilot, network_pilot
from ..algorithms.crowd.training import train_from_nothing
from ..algorithms.numerics.arrays import Array
from ..scene import takes
from ..scene.timing import set_scene_fps
from .common import print_table, seconds
from .crowd_forces import social_force
from .crowd_layouts import FACES, SITES, Box, Site, corners, judge, planned
from .editing_playback import Played, addon, ops
from .locomotion import PATHS, add_path, with_examples

COUNT, SEEDS = 40, (0, 1, 2)
FPS = 30


def add_box(box: Box, collection: Any, is_flat: bool = False) -> Any:
    mesh = bpy.data.meshes.new("Box")
    mesh.from_pydata((corners(box) * (1, 1, not is_flat)).tolist(), [], FACES)
    made = bpy.data.objects.new("Box", mesh)
    collection.objects.link(made)
    return made


def set_up(site: Site) -> dict[str, str]:
    """Gives the crowd's arguments."""
    here, walls = bpy.context.scene.collection, bpy.data.collections.new("Obstacles")
    here.children.link(walls)
    for box in site.boxes:
        add_box(box, walls)
    arguments = {"obstacles": walls.name}
    for prefix, (area, place) in zip(("", "other_"), site.streams, strict=False):
        goal = bpy.data.objects.new("Goal", None)
        goal.location = (*place, 0)
        here.objects.link(goal)
        arguments |= {f"{prefix}goal": goal.name, f"{prefix}area": add_box(area, here, True).name}
    return arguments


def stage(captures: Path) -> list[dict[str, str]]:
    clips = with_examples(captures)
    set_scene_fps(FPS)
    bpy.context.scene.frame_end = 2
    return clips


def as_played(frames: range, bones: Sequence[int | None] = ()) -> Array:
    """(frames, people, bones, 3). By default the hips, and then each ankle and toe."""
    model: Any = bpy.context.object
    anatomy, scene = takes.current_take(model).anatomy, bpy.context.scene
    feet = [bone for leg in anatomy.legs for bone in (leg.end, leg.toe)]
    names = [anatomy.skeleton.names[bone] for bone in bones or (anatomy.hips, *feet) if bone]
    people: Any = sorted(bpy.data.collections["Crowd"].objects, key=lambda each: each.name)
    rows = []
    for frame in frames:
        scene.frame_set(frame)
        rows.append([[(p.matrix_world @ p.pose.bones[n].head)[:] for n in names] for p in people])
    return np.array(rows)


def crowd_as_played() -> tuple[Array, float]:
    """The hips (frames, people, 2), and the mean slide of the feet while people are under way."""
    points, slides = as_played(range(1, bpy.context.scene.frame_end + 1)), []
    for own in points.swapaxes(0, 1):
        going = np.flatnonzero(np.linalg.norm(own[:, 0] - own[-1, 0], axis=1) > 0.1)[-1]
        slides.append(playback.slide(own[: going + 1, 1:], FPS, 1.0))
    return points[:, :, 0, :2], float(np.mean(slides))


def in_blender(captures: Path) -> None:
    clips, rows = stage(captures), []
    ops.follow_path(clips=clips, path=add_path(PATHS["S-curve"]).name, speed=1.25)
    alone = Played.now()
    for name, site in SITES.items():
        ops.crowd(clips=stage(captures), count=COUNT, **set_up(site))
        hips, slide = crowd_as_played()
        arrived, inside, close = judge(site, hips)
        rows.append(
            [name, arrived, inside, 100 * close, slide / alone.slide() / alone.anatomy.size, slide]
        )
    header = [
        "layout",
        "arrive",
        "enter an obstacle",
        "% too close",
        "slide over Follow Path's",
        "m/s",
    ]
    print_table(f"{COUNT} people, on the hips that Blender plays", header, rows)


def pilots() -> None:
    trained, rows = {}, list[list[object]]()
    for climbs in (True, False):
        started = time.perf_counter()
        trained[climbs] = train_from_nothing(Evolution(hill_climbing=climbs), 0, lambda _: None)
        rows.append([climbs, trained[climbs].fitness, time.perf_counter() - started])
    print_table("Full training", ["hill climbing", "fitness", "seconds"], rows)
    random = np.random.default_rng(0).normal(size=shipped_weights().shape)
    choices: dict[str, Pilot] = {
        "shipped network": network_pilot(shipped_weights()[None]),
        "no hill climbing": network_pilot(trained[False].weights[None]),
        "random weights": network_pilot(random[None]),
        "social force": social_force,
    }
    rows = []
    for name, pilot in choices.items():
        row: list[object] = [name]
        for rules in (Rules(longest=120), Rules(longest=120, is_guarded=False)):
            runs = [
                judge(site, simulate(planned(site, COUNT, seed), pilot, rules, seed).positions)
                for site in SITES.values()
                for seed in SEEDS
            ]
            arrived, inside, close = np.mean(runs, axis=0).tolist()
            row += [100 * arrived, 100 * inside / COUNT, 100 * close]
        rows.append(row)
    header = [
        "pilot",
        "% arrive",
        "% enter",
        "% too close",
        "without the rules: arrive",
        "enter",
        "close",
    ]
    print_table("Planned paths, over all layouts and three seeds", header, rows)


def scaling() -> None:
    rows, pilot = [], network_pilot(shipped_weights()[None])
    for count in (250, 500, 1000, 2000):
        side = 1.6 * count**0.5
        site = replace(SITES["Scattered boxes"], streams=(((-side / 2, 0, side, side), (60, 0)),))
        took = seconds(partial(_plan, site, count, pilot))
        rows.append([count, took, 1000 * took / count])
    print_table("Paths over 30 s", ["people", "seconds", "ms for each"], rows)


def _plan(site: Site, count: int, pilot: Pilot) -> None:
    simulate(planned(site, count, 0), pilot, Rules(longest=30), 0)


def run(captures: Path) -> None:
    with addon():
        in_blender(captures)
    scaling()
    pilots()
