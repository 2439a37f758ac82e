"""Loops as a set, and Make Game Set on real takes and characters, as Blender plays them."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import bpy
import matplotlib.pyplot as plt
import numpy as np
from bpy.types import Object

from ..algorithms.blending.sequence import Clip
from ..algorithms.body import ground_plane
from ..algorithms.body.cycles import repeated
from ..algorithms.motion import rotations
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import mixed, sample
from ..algorithms.numerics.arrays import Array
from ..scene import characters, takes, writing
from ..scene.slots import Slot
from ..workflows import stacks
from ..workflows.game_sets import making, sources
from ..workflows.settings import settings_from
from .blending import fitted, joints, pop, repaired, slide, summary
from .common import PICTURES, print_table
from .figures import draw_figure
from .in_blender import empty_scene, heads, staged

WALKS = ("16_15", "16_16", "16_21", "16_22", "16_31", "16_32", "16_47", "16_58")
RUNS = ("16_35", "16_36", "16_45", "16_46", "16_55", "16_56")
STANDING = ("exporters/markerless_idle.bvh", "actions/143_23.bvh", "actions/143_25.bvh")
# None of these takes was looked at while the rules for choosing, cutting and checking were set.
LONG_TAKES = ("86_05", "86_10", "86_11", "86_13", "86_14")
SHOOT = ("16_05", "16_12", "16_19", "16_21", "16_34", "16_36", "16_42", "16_45", "16_57", "143_32")
CHARACTERS = ("unreal_names.glb", "knight.glb", "voxel.vrm")


def looped(clip: Clip, to_origin: bool) -> Clip:
    """One cycle, as the step writes it."""
    armature = staged(clip.motion)
    stacks.add(armature, "make_loop", {"cycles": 1, "to_origin": to_origin}).run()
    take = takes.current_take(armature)
    return Clip(take.motion, take.anatomy, None, clip.name)


def loop_figures(clip: Clip, to_origin: bool) -> list[float]:
    """The root's start and its veer or wander, in mm; the facing; pop and slide over the take's."""
    period = len(looped(clip, to_origin).motion) - 1
    armature = bpy.context.view_layer.objects.active
    stacks.add(armature, "move_travel", {"to": "ROOT"}).run()
    played = heads(armature, 2 * period + 1, ["root", *clip.motion.skeleton.names[1:]])
    root, body, source = played[:, 0], played[:, 1:], joints(clip.motion)
    is_gait = clip.name in WALKS + RUNS
    strays = np.ptp(root[: period + 1, : 1 if is_gait else 2], axis=0).max()
    left, right = (body[:, leg.upper - 1].mean(axis=0) for leg in clip.anatomy.legs)
    askew = abs(np.degrees(np.arctan2(*(left - right)[1::-1])))
    ratios = (score(body, clip) / score(source, clip) for score in (pop, slide))
    return [1000 * float(np.hypot(*root[0, :2])), 1000 * float(strays), askew, *ratios]


def halfway(walk: Motion, run: Motion) -> Motion:
    """Half of each at the same share of its cycle, as an engine's blend tree plays them."""
    shares = np.linspace(0, 1, (len(walk) + len(run)) // 2)
    one, other = (sample(each, shares * (len(each) - 1)) for each in (walk, run))
    other = replace(other, rotations=rotations.nearest(other.rotations, one.rotations))
    return mixed(one, other, np.full(len(shares), 0.5))


def blend_figures(walk: Clip, run: Clip) -> list[float]:
    """The blend's stride over the mean of the two, and its slide in cm/s."""

    def stride(motion: Motion) -> float:
        left, right = (forward(motion).heads[:, leg.end] for leg in walk.anatomy.legs)
        return float(np.ptp((left - right)[:, 1]))

    ends = [ground_plane.to_origin(each.motion, walk.anatomy) for each in (walk, run)]
    blend = halfway(*ends)
    creep = slide(joints(repeated(blend, 2)), walk) * walk.anatomy.size
    return [stride(blend) / np.mean([*map(stride, ends)]), 100 * creep]


def made_set(character: Path, paths: Sequence[Path]) -> tuple[Object, making.GameSet]:
    empty_scene()
    bpy.context.scene.render.fps = round(making.RATE)
    armature, order = characters.add_character(character), making.Order(settings_from({}))
    return armature, making.make_game_set(armature, [*map(sources.of_file, paths)], order).run()


def played_root(armature: Object, clip: making.Clip) -> Array:
    writing.activate(armature, Slot.find(bpy.data.actions[clip.action], armature))
    return heads(armature, len(clip.facts.motion), [clip.facts.carrier])[:, 0]


def set_figures(character: Path, paths: Sequence[Path]) -> list[object]:
    started = time.process_time()
    armature, made = made_set(character, paths)
    seconds = time.process_time() - started
    loops = [clip for clip in made.clips if clip.facts.cycles]
    shots = [clip for clip in made.clips if not clip.facts.cycles]
    misses = []
    for clip in loops:
        root, (ahead, left) = played_root(armature, clip), clip.facts.velocity
        listed = np.arange(len(root))[:, None] / making.RATE * (left, -ahead)
        misses.append(np.abs(root[:, :2] - listed).max())
    counts = (f"{len(own)} ({sum(bool(c.facts.faults) for c in own)})" for own in (loops, shots))
    print(f"{character.name}: {', '.join(c.name for c in made.clips)}", *made.warnings, sep="\n  ")
    return [*counts, f"{1000 * max(misses):.2f}", f"{seconds:.0f}"]


def run(captures: Path) -> None:
    groups = {
        name: [repaired(captures / "locomotion" / f"{each}.bvh") for each in names]
        for name, names in (("Walks", WALKS), ("Runs", RUNS))
    }
    groups["Standing"] = [repaired(captures / name) for name in STANDING]
    print_table(
        "Loops with a root bone: median / worst",
        ["", "start, mm", "veer or wander, mm", "facing, degrees", "pop", "slide"],
        (
            [f"{name}, {way}", *summary([loop_figures(clip, is_set) for clip in clips])]
            for name, clips in groups.items()
            for way, is_set in (("where captured", False), ("from the origin", True))
        ),
    )
    rows = []
    for way, is_set in (("Cut where they close best", False), ("From the origin", True)):
        walks, runs = (
            [looped(fitted(clip, groups["Walks"][0]), is_set) for clip in groups[name]]
            for name in ("Walks", "Runs")
        )
        strides, slides = np.array([blend_figures(a, b) for a in walks for b in runs]).T
        rows.append(
            [
                way,
                f"{np.median(strides):.2f} / {strides.min():.2f}",
                *summary(slides[:, None].tolist()),
            ]
        )
    print_table("Half walk, half run: median / worst", ["", "stride", "slide, cm/s"], rows)

    shoot = [next(captures.glob(f"*/{name}.bvh")) for name in SHOOT]
    cases = [("Ten short takes", name, shoot) for name in CHARACTERS]
    cases += [
        ("Five long takes", CHARACTERS[0], [captures / "takes" / f"{n}.bvh" for n in LONG_TAKES])
    ]
    print_table(
        "Make Game Set",
        ["", "character", "loops (poor)", "one-shots (poor)", "root off the list, mm", "CPU, s"],
        [
            [t, name, *set_figures(captures / "characters" / name, paths)]
            for t, name, paths in cases
        ],
    )


def draw(captures: Path) -> None:
    paths = [next(captures.glob(f"*/{name}.bvh")) for name in ("16_21", "16_36", "16_05")]
    armature, made = made_set(captures / "characters" / CHARACTERS[0], paths)
    clips = {clip.name: takes.read_clip(armature, clip.action) for clip in made.clips}
    walk, run, anatomy = clips["Walk"].motion, clips["Run"].motion, clips["Walk"].anatomy
    rows = {
        "Walk": walk,
        "Half of each": halfway(walk, run),
        "Run": run,
        "Jump": clips["Jump"].motion,
    }
    figure, grid = plt.subplots(len(rows), figsize=(12, 6.5), layout="constrained")
    for axes, (title, motion) in zip(grid, rows.items(), strict=True):
        poses = forward(sample(motion, np.linspace(0, len(motion) - 1, 13)))
        for column, hips in enumerate(poses.heads[:, anatomy.hips]):
            draw_figure(axes, poses, anatomy, column, -np.pi / 2, 1.15 * column + hips[1])
        axes.axhline(0, color="0.7", linewidth=0.8)
        axes.set_title(f"{title}, {motion.duration:.2f} s", loc="left", fontsize=10)
        axes.axis("off")
    figure.savefig(PICTURES / "game-set.png", dpi=80)
