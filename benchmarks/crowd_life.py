"""Crowds that idle, climb, dodge and pass hollows."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..algorithms.crowd.network import shipped_weights
from ..algorithms.crowd.simulation import Paths, Rules, simulate
from ..algorithms.crowd.steering import network_pilot
from ..algorithms.crowd.traffic import Mover
from ..algorithms.numerics.arrays import Array
from ..scene import takes
from ..scene.timing import set_scene_fps
from .common import print_table
from .crowd import COUNT, FPS, SEEDS, as_played, set_up, stage
from .crowd_layouts import EASTWARD, Site, judge, planned
from .editing_playback import addon, ops
from .in_blender import staged
from .locomotion_performers import takes_of

OPEN = Site((), EASTWARD)
TIMES = np.arange(0, 60, 0.25)
IDLERS = {"walk": (137, (29,)), "walk and wait": (137, (29, 28))}


def moving(place: Array, width: float, depth: float, angle: Array | float = 0.0) -> Mover:
    along = np.exp(1j * angle) * np.ones(len(TIMES))
    flat = np.c_[place, along * width / 2, along * 0.5j * depth, 0 * along]
    heights = np.tile([1, 0, 0, 1], (len(TIMES), 1))
    return Mover("", TIMES[1], np.stack([flat.real, flat.imag, heights], axis=2), stays=False)


def niches(half_width: float) -> tuple[tuple[float, float, float, float], ...]:
    """A passage between two rows of them, each 0.9 wide and 1.2 deep."""
    backs = [(12.0, side * (half_width + 1.4), 16.0, 0.4) for side in (1, -1)]
    posts = np.arange(4.15, 20, 1.2).tolist()
    return (*backs, *((x, s * (half_width + 0.6), 0.3, 1.2) for x in posts for s in (1, -1)))


TRAFFIC = {
    "A car crosses at up to 8 m/s": (OPEN, moving(10 + 25j * np.sin(TIMES / 3), 2, 4)),
    "A car comes head on at 2 m/s": (OPEN, moving(32 - 2 * TIMES + 0j, 4, 2)),
    "A car overtakes at 3 m/s": (OPEN, moving(3 * TIMES - 20 + 0j, 4, 2)),
    "A gate opens after 15 s": (
        Site(((9, 11.5, 0.3, 20), (9, -11.5, 0.3, 20)), EASTWARD),
        moving(9 + 1j * np.clip(TIMES - 15, 0, 3), 0.2, 3),
    ),
    "A 7 m bar revolves": (OPEN, moving(10 + 0j * TIMES, 7, 0.3, 0.4 * TIMES)),
}
HOLLOWS = {
    "One stream": Site(niches(1.5), (((-2, 0, 6, 8), (26, 0)),)),
    "Two streams": Site(niches(2), (((-2, 0, 6, 4), (26, 0)), ((26, 0, 6, 4), (-4, 0)))),
}


def steered(site: Site, seed: int, **more: Any) -> Paths:
    pilot = network_pilot(shipped_weights()[None])
    return simulate(planned(site, COUNT, seed, **more), pilot, Rules(longest=150), seed)


def traffic() -> None:
    rows = []
    for name, (site, mover) in TRAFFIC.items():
        blind = sum(steered(site, seed).run_into(mover) for seed in SEEDS)
        runs = [steered(site, seed, movers=[mover]) for seed in SEEDS]
        arrived = float(np.mean([judge(site, each.positions)[0] for each in runs]))
        rows.append([name, blind, sum(each.run_into(mover) for each in runs), arrived])
    header = ["", "hit if they ignore it", "hit", "arrive"]
    print_table(f"Moving obstacles, of {COUNT * len(SEEDS)} people", header, rows)


def hollows() -> None:
    rows = []
    for name, site in HOLLOWS.items():
        for fills in (False, True):
            found = []
            for paths in (steered(site, seed, fills=fills) for seed in SEEDS):
                places = paths.positions @ (1, 1j)
                steps, under_way = np.diff(places, axis=0), np.abs(places - places[-1]) > 0.1
                passing = (np.abs(places[1:-1].real - 12) < 8) & (steps[1:] * steps[:-1] != 0)
                turns = np.abs(np.angle(steps[1:] * steps[:-1].conj()))[passing].sum()
                weave = np.degrees(turns) / np.abs(steps[1:])[passing].sum()
                found.append([paths.arrived.mean(), under_way.sum() * paths.tick / COUNT, weave])
            rows.append([name, fills, *np.mean(found, axis=0).tolist()])
    header = ["", "filled", "arrive", "seconds on the way", "degrees of weaving a metre"]
    print_table("A passage between niches", header, rows)


def hills(places: Array) -> Array:
    """With slopes of up to 15 degrees."""
    return 0.7 * np.sin(places.real / 3) + 0.5 * np.cos(places.imag / 4)


def on_hills(captures: Path) -> None:
    rows = []
    for is_hilly in (False, True):
        clips, model = stage(captures), bpy.context.object
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=120, y_subdivisions=120, size=60)
        ground: Any = bpy.context.object
        for vertex in ground.data.vertices:
            vertex.co.z = is_hilly * hills(np.array(complex(*vertex.co.xy)))
        bpy.context.view_layer.objects.active = model
        ops.crowd(clips=clips, count=10, ground=ground.name, **set_up(OPEN))
        feet = as_played(range(1, bpy.context.scene.frame_end))[:, :, 1:5]
        over = (feet[..., 2] - is_hilly * hills(feet[..., :2] @ (1, 1j))).min(axis=2)
        speeds = np.linalg.norm(np.diff(feet, axis=0), axis=3).min(axis=2) * FPS
        rows.append([is_hilly, *(100 * np.percentile(over, (1, 50, 99))).tolist(), speeds.mean()])
    header = ["hills", "lowest joint over the ground, cm: 1%", "50%", "99%", "slowest joint, m/s"]
    print_table("Ten people on a ground", header, rows)


def standing(captures: Path) -> None:
    rows = []
    for name, motions in takes_of(captures, IDLERS).items():
        model, goal = staged(*motions), complex(*EASTWARD[0][1])
        set_scene_fps(FPS)
        anatomy = takes.current_take(model).anatomy
        ops.crowd(clips=[{"name": str(n)} for n in range(len(motions))], count=20, **set_up(OPEN))
        end = bpy.context.scene.frame_end
        bones = [*(arm.end for arm in anatomy.arms), *(leg.upper for leg in anatomy.legs)]
        points = as_played(range(end, end + 10 * FPS, 3), bones)
        ranges = np.linalg.norm(np.ptp(points[:, :, :2], axis=0), axis=2).max(axis=1)
        speeds = np.linalg.norm(np.diff(points[:, :, 0], axis=0), axis=2)
        alike = np.corrcoef(speeds.T)[np.triu_indices(speeds.shape[1], 1)].mean()
        left, right = (points[:, :, side, :2].mean(axis=0) @ (1, 1j) for side in (2, 3))
        askew = np.abs(np.angle((left - right) / 1j / (goal - (left + right) / 2), deg=True))
        rows.append([name, 100 * np.median(ranges), alike, np.median(askew)])
    header = ["examples", "a hand's range in 10 s, cm", "correlation", "degrees off the goal"]
    print_table("Twenty people who have arrived", header, rows)


def run(captures: Path) -> None:
    with addon():
        standing(captures)
        on_hills(captures)
    traffic()
    hollows()
