"""Searching by what a stretch is recognised as, whoever performs it."""

import re
from functools import reduce

import numpy as np

from ..learned.actions import CLASSES, NAMES, SAY
from ..motion.errors import UserError
from ..numerics.arrays import Array, length, runs
from ..numerics.filters import averaged
from .index import BYTE, Entry
from .puppet import RATE

SYNONYMS = {
    "Idle": "stand wait",
    "Walk": "stroll march",
    "Run": "jog sprint",
    "Turn": "pivot spin",
    "Jump": "leap",
    "Squat": "crouch",
    "Sit": "seated",
    "Lie": "lying lay",
    "Get Up": "standup standingup gettingup rise",
    "Climb": "stair ladder",
    "Pick Up": "pick lift",
    "Throw": "toss pitch",
    "Punch": "box jab",
}
LIKELY = 0.25  # the least chance of a hit
STEADY = 0.25  # seconds over which a chance is averaged
SHORTEST = 0.5  # seconds of a hit
SLACK = 0.7  # seconds by which a hit may be longer or shorter than its meaning suggests
AMPLE = 1.5  # seconds; a shorter hit is less sure


def class_of(text: str) -> int:
    """The index of the class that a word names, also in the plural or with -ing."""
    words = re.findall(r"[a-z]+", text.lower())
    for word in ("".join(words), *words):
        for name in NAMES:
            for known in (name.lower().replace(" ", ""), *SYNONYMS.get(name, "").split()):
                if re.fullmatch(rf"{known}(e?s)?|{known}?{known[-1]}?(ing|ed)", word):
                    return CLASSES.index(name)
    raise UserError(f'"{text:.40}" is no action that is known: choose one of {", ".join(NAMES)}')


def stretches(entry: Entry, column: int) -> list[tuple[int, int, float]]:
    """The first sample, the stop and the score of each stretch that is of this class."""
    chances = averaged((entry.actions[:, column] / BYTE) ** 2, STEADY * RATE)
    spans = [(a, b) for a, b in runs(chances > LIKELY).tolist() if b - a > SHORTEST * RATE]
    ample = round(AMPLE * RATE)
    scored = [(a, b, float(np.sort(chances[a:b])[-ample:].sum() / ample)) for a, b in spans]
    return [each for each in scored if each[2] > LIKELY]


def meaning(actions: Array) -> Array:
    """A unit vector for a stretch, or zero if nothing is known of it."""
    mean = actions.mean(axis=0, dtype=np.float32) * np.sqrt(SAY, dtype=np.float32)
    return mean / max(float(length(mean)), 1e-9)


def likeness(wanted: Array, actions: Array, samples: int) -> Array:
    """From 0 to 1, for the stretch of `samples` that ends at each; -1 where either is not known."""
    if not wanted.any():
        return np.full(len(actions), -1, np.float32)
    sums = np.cumsum(actions, axis=0, dtype=np.int32)
    sums[samples:] -= sums[:-samples].copy()
    means = sums.astype(np.float32) * np.sqrt(SAY, dtype=np.float32)
    sizes = length(means)
    cosines = np.where(sizes > 0, means @ wanted / np.maximum(sizes, 1e-9), -1)
    # The best nearby, so that it is the poses that say where a hit ends.
    reach = min(samples // 2, round(SLACK * RATE))
    padded = np.pad(cosines, reach, mode="edge")
    return reduce(np.maximum, (padded[at : at + len(cosines)] for at in range(2 * reach + 1)))
