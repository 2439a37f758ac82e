"""Follow Path on subject 16's raw clips, beside one looped clip on a Follow Path constraint."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..algorithms.body import ground_plane
from ..algorithms.body.anatomy import Z_UP, find_anatomy
from ..algorithms.constraints.displacement import poses_at
from ..algorithms.locomotion import following
from ..algorithms.locomotion.analysis import analyse
from ..algorithms.locomotion.driving import Drive
from ..algorithms.locomotion.graph import Examples
from ..algorithms.locomotion.posing import OPEN_FLOOR
from ..algorithms.locomotion.ways import measured
from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.progress import silent
from ..scene import caches, writing
from ..scene.slots import Slot
from ..workflows.locomotion.examples import read_examples
from .common import load, print_table, seconds
from .editing_playback import Played, addon, ops, walk
from .figures import save_sheet
from .in_blender import heads, staged

WALKS, RUNS = {*range(11, 35), 47, 58}, {*range(35, 47), *range(48, 57)}
ALONG = np.linspace(0, 1, 400)
PATHS = {
    "S-curve": 24 * ALONG + 2.5j * np.sin(2 * np.pi * ALONG),
    "circle": 4 * np.exp(2j * np.pi * ALONG),
    "corner": np.minimum(ALONG, 0.5) * 28 + 28j * np.maximum(ALONG - 0.5, 0),
}
GAITS = {"walk": (1.25, "16_21"), "run": (2.9, "16_35")}
ENDS, CORNER = 4.0, 4.0  # metres from each that are no open stretch
LOOKS = np.arange(0, 0.3, 0.01)  # seconds


def subject_16(captures: Path) -> list[Path]:
    return sorted((captures / "locomotion").glob("16_*.bvh"))


def with_examples(captures: Path) -> list[dict[str, str]]:
    """An empty scene with one character, and all the clips as actions."""
    motions = [load(path) for path in subject_16(captures)]
    staged(*motions)
    return [{"name": str(number)} for number in range(len(motions))]


def add_path(places: Array) -> Any:
    curve = bpy.data.curves.new("Path", "CURVE")
    points: Any = curve.splines.new("POLY").points
    points.add(len(places) - 1)
    points.foreach_set(
        "co", np.c_[places.real, places.imag, 0 * places.real, 1 + 0 * places.real].ravel()
    )
    made = bpy.data.objects.new("Path", curve)
    bpy.context.scene.collection.objects.link(made)
    return made


def spelling(captures: Path) -> dict[str, float]:
    """Also gives the median pop of each gait's repaired examples."""
    valid = dropped = 0
    agree, pops = [], {"walk": [], "run": []}  # type: list[bool], dict[str, list[float]]
    for path in subject_16(captures):
        motion, number = load(path), int(path.stem[3:])
        clips = [clip for clip in analyse("", motion, find_anatomy(motion)) if not clip.mirrored]
        strings = [piece.string for clip in clips for piece in clip.cutting.pieces]
        valid, dropped = valid + len(strings), dropped + sum(c.cutting.dropped for c in clips)
        if number in WALKS | RUNS:
            agree.append(
                any(s in {"FLF", "FRF"} for s in strings) == (number in RUNS) and bool(strings)
            )
            longest = max(clips, key=lambda clip: len(clip.motion)).motion
            pops["run" if number in RUNS else "walk"].append(Played.of(longest).pop())
    row = [valid, dropped, valid / (valid + dropped), f"{sum(agree)} of {len(agree)}"]
    print_table(
        "Subject 16's steps", ["valid", "dropped", "share", "clips with the listed gait"], [row]
    )
    spread = [[gait, max(found) / float(np.median(found))] for gait, found in pops.items()]
    print_table("The repaired examples", ["gait", "worst pop over the median"], spread)
    return {gait: float(np.median(found)) for gait, found in pops.items()}


def figures(take: Played, line: Array, speed: float, usual_pop: float) -> list[float]:
    hips, dense = ground_plane.level(take.joint(take.anatomy.hips), Z_UP), measured(line)
    misses = np.abs(hips[:, None] - np.interp(np.linspace(0, dense[-1], 4000), dense, line))
    along = np.maximum.accumulate(measured(hips)) / measured(hips)[-1] * dense[-1]
    is_open = (along > ENDS) & (along < dense[-1] - ENDS)
    if line is PATHS["corner"]:
        is_open &= np.abs(along - dense[-1] / 2) > CORNER
    pace = np.gradient(along)[is_open].mean() * take.motion.rate
    slide = take.slide() * take.anatomy.size
    return [100 * float(misses.min(axis=1).mean()), pace / speed, slide, take.pop() / usual_pop]


def on_a_constraint(captures: Path, clip: str, line: Array, speed: float) -> Played:
    """The clip as our best loop in place, at its own cadence, on an object that the curve moves."""
    armature: Any = staged(
        ground_plane.to_origin(motion := walk(captures, clip), find_anatomy(motion))
    )
    ops.smooth()
    ops.make_loop(in_place=True)
    writing.repeat_for_ever(Slot.of(armature.animation_data, armature))
    loop, count = Played.now(), round(measured(line)[-1] / speed * motion.rate)
    follow = armature.constraints.new("FOLLOW_PATH")
    follow.target, follow.use_curve_follow, follow.use_fixed_location = add_path(line), True, True
    follow.forward_axis = "TRACK_NEGATIVE_Y"
    follow.driver_add("offset_factor").driver.expression = f"(frame - 1) / {count}"
    return Played(loop.motion, loop.anatomy, heads(armature, count, loop.motion.skeleton.names[1:]))


def paths(captures: Path, pops: dict[str, float]) -> None:
    rows, clips = [], with_examples(captures)
    cases = [(name, gait) for gait in GAITS for name in PATHS]
    for name, gait in cases:
        ops.follow_path(clips=clips, path=add_path(PATHS[name]).name, speed=GAITS[gait][0])
        rows.append(
            [f"{gait}, {name}", *figures(Played.now(), PATHS[name], GAITS[gait][0], pops[gait])]
        )
    for row, (name, gait) in zip(rows, cases, strict=True):
        speed, clip = GAITS[gait]
        row += figures(
            on_a_constraint(captures, clip, PATHS[name], speed), PATHS[name], speed, pops[gait]
        )[2:]
    header = ["", "cm off", "pace", "slide, m/s", "pop", "constraint: slide", "pop"]
    print_table("Pace over the request; pop over the median repaired example's", header, rows)


def shown(examples: Examples, before: complex, after: complex, moment: float) -> Array:
    """The joints that Drive shows at `LOOKS` from the moment at which the wish changes."""
    drive, rows = Drive(examples, OPEN_FLOOR, 0j, 0.0), []
    drive.advance(0, before)
    for second in (moment + LOOKS).tolist():
        drive.advance(second, after)
        motion, sample = drive.pose(second)
        rows.append(forward(poses_at(motion, np.array([sample]))).heads[0, 1:])
    return np.array(rows)


def answers(examples: Examples) -> None:
    walk, run = map(examples.usual_speed, examples.gaits)
    changes = {
        "start": (0, walk),
        "turn": (walk, walk * 1j),
        "stop": (walk, 0),
        "break into a run": (walk, run),
        "turn in a run": (run, run * 1j),
    }
    rows = []
    for name, (before, after) in changes.items():
        delays = []
        for moment in np.linspace(3, 3.55, 12).tolist():
            same, other = (shown(examples, before, wish, moment) for wish in (before, after))
            parted = np.linalg.norm(same - other, axis=2).max(axis=1) > 0.01
            delays.append(LOOKS[parted].min(initial=np.inf))
        rows.append([name, float(np.median(delays)), float(max(delays))])
    print_table("Seconds until Drive has moved a joint by 1 cm", ["", "median", "most"], rows)


def speed(captures: Path) -> None:
    names = [clip["name"] for clip in with_examples(captures)]
    armature, found = bpy.context.object, []
    assert armature
    caches.forget()
    analysis = seconds(lambda: found.append(read_examples(armature, names)(silent)))
    course, done = following.Course(PATHS["S-curve"] * 4, np.array([1.25])), []
    took = seconds(lambda: done.append(following.follow_path(found[0], course, 30.0)))
    row = [analysis, done[0].motion.duration / took]
    header = ["analysis, seconds", "synthesis over real time"]
    print_table(f"Speed, with {len(names)} clips", header, [row])
    answers(found[0])


def run(captures: Path) -> None:
    with addon():
        paths(captures, spelling(captures))
        speed(captures)


def draw(captures: Path) -> None:
    with addon():
        clips, scene = with_examples(captures), bpy.context.scene
        settings = getattr(scene, "smooth_segment").locomotion  # noqa: B009
        for second, pace in ((0, 1.25), (3, 1.25), (4, 2.9), (6.5, 2.9), (7.5, 1.25)):
            settings.speed = pace
            settings.keyframe_insert("speed", frame=1 + scene.render.fps * second)
        ops.follow_path(clips=clips, path=add_path(np.array([0, 19 + 0j])).name, use_curve=True)
        take = Played.now()
    edges = np.linspace(0, len(take.motion), 6).astype(int)
    parts = [take.motion.cut(first, stop) for first, stop in pairwise(edges)]
    titles = (f"From second {part.start:.1f}" for part in parts)
    save_sheet(
        "locomotion", {t: (p, take.anatomy) for t, p in zip(titles, parts, strict=True)}, 99, 18
    )
