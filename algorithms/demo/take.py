"""The demo take, and clean performances of any script."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..body import ground_plane
from ..body.anatomy import find_anatomy
from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import unit
from ..numerics.filters import blur
from .controls import GRID_RATE, Piece, chain
from .exercises import jump, squat, wave
from .posing import pose
from .running import run
from .walking import walk

BEHAVIOURS: dict[str, Callable[[np.random.Generator], Piece]] = {
    "walk": walk,
    "walk left": partial(walk, turn=np.pi),
    "walk right": partial(walk, turn=-np.pi),
    "run": run,
    "jog": partial(run, speed=2.4),
    "run left": partial(run, speed=2.7, turn=np.pi),
    "jump": jump,
    "wave": wave,
    "squat": squat,
}
SCRIPT = ("walk left", "jump", "wave", "squat", "walk left")  # ends near where it began
EXAMPLES = ("walk", "walk left", "jog", "run", "run left")
OVERLAP = round(0.4 * GRID_RATE)  # control points in which one behaviour gives way to the next

JITTER = np.radians((0.25, 0.9))  # the range of the joints' standard deviations, about each axis
TRAVEL_JITTER = 0.002  # metres
FLOAT = 0.25  # metres
TILT = np.radians(4)
DRIFT = np.array([0.03, 0.1, 0.025])  # deviations in metres; the camera looks along Y
DRIFT_SECONDS = 0.6
POP_ANGLES = np.radians((12, 25))
POP_SECONDS = 0.03
POPPING_BONES = ("Forearm.L", "Shin.R", "Head", "UpperArm.R", "Foot.L", "Thigh.L")


@dataclass(frozen=True, eq=False)
class Demo:
    motion: Motion  # as a poor capture would record it
    clean: Motion
    cuts: tuple[float, ...]  # the middles of the changes of behaviour, in seconds
    labels: tuple[str, ...]  # one more than there are cuts


def demo_take(seed: int = 0, rate: float = 60.0, noise: float = 1.0, adrift: bool = False) -> Demo:
    """About 30 s of walking, jumping, waving and squatting. `noise` scales jitter and pops.

    With `adrift`, it also floats, tilts, drifts and skates, as a capture from one camera does.
    """
    clean, cuts = _performance(SCRIPT, rate, seed)
    labels = tuple(name.split()[0] for name in SCRIPT)
    captured = _adrift(clean, np.random.default_rng([seed, 2])) if adrift else clean
    return Demo(_shaken(captured, noise, np.random.default_rng([seed, 1])), clean, cuts, labels)


def perform(script: Sequence[str], rate: float = 60.0, seed: int = 0) -> Motion:
    """Any of `BEHAVIOURS`, one after another and without noise, from standing to standing."""
    return _performance(script, rate, seed)[0]


def locomotion_examples(rate: float = 60.0) -> dict[str, Motion]:
    """Walks and runs, straight and turning, each with a start and a stop."""
    return {name: perform([name], rate, seed) for seed, name in enumerate(EXAMPLES)}


def _performance(script: Sequence[str], rate: float, seed: int) -> tuple[Motion, tuple[float, ...]]:
    if not script or not set(script) <= BEHAVIOURS.keys():
        raise ValueError(f"A script is one or more of {list(BEHAVIOURS)}, not {script!r}")
    random = np.random.default_rng(seed)
    pieces = [BEHAVIOURS[name](random) for name in script]
    starts = np.cumsum([0, *(piece.frames - 1 - OVERLAP for piece in pieces[:-1])]).tolist()
    cuts = tuple((start + OVERLAP / 2) / GRID_RATE for start in starts[1:])
    return pose(chain(pieces, starts), rate, random), cuts


def _adrift(clean: Motion, random: np.random.Generator) -> Motion:
    anatomy, margin = find_anatomy(clean), round(4 * DRIFT_SECONDS * clean.rate)
    white = random.normal(size=(len(clean) + 2 * margin, 3))
    wander = blur(white, DRIFT_SECONDS * clean.rate)[margin:-margin]
    wander = (wander - wander.mean(axis=0)) / wander.std(axis=0)
    tilt = rotations.about(unit(np.array([2.0, 1.0, 0.0])), TILT)
    tilted = ground_plane.tipped(clean, anatomy, tilt, np.zeros(3))
    return ground_plane.carried(tilted, anatomy, wander * DRIFT + FLOAT * anatomy.up)


def _shaken(clean: Motion, noise: float, random: np.random.Generator) -> Motion:
    frames, names = len(clean), clean.skeleton.names
    errors = np.zeros((frames, len(names), 3))
    levels = random.uniform(JITTER[0], JITTER[1], (len(names) - 1, 1))
    moments = (random.uniform(0.2, 0.8, len(POPPING_BONES)) + range(len(POPPING_BONES))) * frames
    for name, moment in zip(POPPING_BONES, moments / len(POPPING_BONES), strict=True):
        popped = slice(int(moment), int(moment) + max(round(POP_SECONDS * clean.rate), 1))
        errors[popped, names.index(name)] = unit(random.normal(size=3)) * random.uniform(
            *POP_ANGLES
        )
    errors[:, 1:] += levels * random.normal(size=errors[:, 1:].shape)
    translations = clean.translations.copy()
    translations[:, names.index("Hips")] += noise * random.normal(0, TRAVEL_JITTER, (frames, 3))
    turns = rotations.multiply(clean.rotations, rotations.from_rotvec(noise * errors))
    return replace(clean, rotations=turns, translations=translations)
