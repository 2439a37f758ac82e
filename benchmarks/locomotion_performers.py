"""Follow Path with other performers' clips from the corpus, which has 24 fps and no toes."""

from pathlib import Path

import numpy as np
import playback

from ..algorithms.feet.contacts import foot_points
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import silent
from ..scene.timing import set_scene_fps
from ..training.sources import corpus
from ..workflows.locomotion.examples import read_examples
from .common import print_table
from .editing_playback import Played, addon, ops
from .figures import save_sheet
from .in_blender import staged
from .locomotion import PATHS, add_path, figures

# The faults that subjects 91 and 137 showed were mended with them in view. The others are unseen.
SETS = {
    "143, running": (143, (1, 2, 3, 4, 42)),
    "91, plain": (91, (2, 3, 29, 31, 34)),
    "91, sad": (91, (13, 14)),
    "91, hurt leg": (91, (24,)),
    "137, old man": (137, (32, 33)),
    "137, graceful": (137, (23, 24)),
    "132, bouncy": (132, (29, 30, 31, 32)),
}


def takes_of(
    captures: Path, sets: dict[str, tuple[int, tuple[int, ...]]]
) -> dict[str, list[Motion]]:
    names = {key: [f"{who}_{n:02}" for n in numbers] for key, (who, numbers) in sets.items()}
    wanted = {name for each in names.values() for name in each}
    found = {
        row["take"]: motion
        for split in ("train", "test")
        for row, motion in corpus(captures.parent / "corpus", split, wanted)
    }
    return {key: [found[name] for name in each] for key, each in names.items()}


def followed(motions: list[Motion]) -> dict[str, tuple[float, Played]]:
    """By gait, its usual speed and the way round the right angle at that speed."""
    armature, names = staged(*motions), [str(number) for number in range(len(motions))]
    set_scene_fps(motions[0].rate)
    examples, found = read_examples(armature, names)(silent), {}
    for gait in examples.gaits:
        speed, path = examples.usual_speed(gait), add_path(PATHS["corner"]).name
        ops.follow_path(clips=[{"name": n} for n in names], path=path, speed=speed, gait=gait.name)
        found[gait.value.lower()] = speed, Played.now()
    return found


def slide(take: Played) -> float:
    """In metres a second. The tip of the foot stands in for the toe."""
    feet, size = foot_points(take.poses(), take.anatomy), take.anatomy.size
    return float(playback.slide(feet, take.motion.rate, size)) * size


def run(captures: Path) -> None:
    rows = []
    with addon():
        for name, motions in takes_of(captures, SETS).items():
            raw = [Played.of(motion) for motion in motions]
            pop = float(np.median([each.pop() for each in raw]))
            before = float(np.median([slide(each) for each in raw]))
            for gait, (speed, take) in followed(motions).items():
                off, pace, _, popped = figures(take, PATHS["corner"], speed, pop)
                rows.append([name, gait, speed, off, pace, slide(take), popped, before])
    header = ["", "gait", "m/s", "cm off", "pace", "slide, m/s", "pop", "the clips' slide"]
    print_table("Round a right angle; pop over the median raw clip's", header, rows)


def draw(captures: Path) -> None:
    rows = {}
    with addon():
        for name, motions in takes_of(captures, SETS).items():
            take = list(followed(motions).values())[-1][1]
            rows[f"Subject {name}"] = take.motion.cut(0, len(take.motion) // 2), take.anatomy
    save_sheet("locomotion-styles", rows, 1.4)
