"""What a biped is doing at each moment, and the name of a stretch of that."""

from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..body.breaks import find_breaks
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from . import encoding, network

NAMES = (
    *("Idle", "Walk", "Run", "Turn", "Jump", "Hop", "Squat", "Sit", "Lie", "Get Up", "Crawl"),
    *("Climb", "Pick Up", "Throw", "Punch", "Kick", "Wave", "Dance", "Stretch", "Cartwheel"),
)
CLASSES = (*NAMES, "")  # the last is everything else
INPUTS = encoding.FEATURES + 3
READ_RATE = 29.0  # a faster take is thinned, to no less than this
SHORTEST = 0.4  # seconds of a continuous piece that can be recognised

# People stand between their kicks and step up to a box, and the kick or the box gives the name.
# Any unusual movement looks a little like a dance.
_SAYS = {"Idle": 0.25, "Walk": 0.5, "Turn": 0.6, "Dance": 0.6}
SAY = np.array([_SAYS.get(name, 1.0) for name in CLASSES])
SURE, LEAD = 0.35, 1.3  # the share of the votes that a name needs, and how many times the next's


def inputs_of(points: Array) -> Array:
    """The features, and the pelvis, the neck and the lower wrist over the lowest point."""
    heights = points[..., 2] - points[..., 2].min(axis=-1, keepdims=True)
    wrist = heights[..., [arm[2] for arm in encoding.ARMS]].min(axis=-1, keepdims=True)
    features = encoding.features(points, encoding.view_of(points))
    return np.concatenate([features, 3 * heights[..., :2] - 3, 3 * wrist - 3], axis=-1)


def recognise(motion: Motion, anatomy: Anatomy, rate: float, progress: Progress = silent) -> Array:
    """The chance (samples at `rate`, classes) of each of `CLASSES`. All are 0 for another body."""
    times = np.arange(int(motion.duration * rate + 1e-3) + 1) / rate
    chances = np.zeros((len(times), len(CLASSES)), np.float32)
    if not encoding.knows(anatomy):
        return chances
    edges = [0, *find_breaks(motion, anatomy).tolist(), len(motion)]
    splits = np.searchsorted(times, (np.array(edges[1:-1]) - 0.5) / motion.rate)
    for (first, stop), own in zip(
        pairwise(edges), np.split(np.arange(len(times)), splits), strict=True
    ):
        piece = motion.cut(first, stop, max(int(motion.rate / READ_RATE), 1))
        if piece.duration >= SHORTEST:
            told = stage(progress, first / len(motion), stop / len(motion))
            found = _chances(encoding.encode(piece, anatomy).points, told)
            samples = np.round((times[own] - first / motion.rate) * encoding.RATE).astype(int)
            chances[own] = found.take(samples, axis=0, mode="clip")
    return chances


def _chances(points: Array, progress: Progress) -> Array:
    """Over the take and its mirror image."""
    weights = network.load("namer")
    odds = network.run(weights, inputs_of(points), stage(progress, 0, 0.5))
    odds += network.run(weights, inputs_of(encoding.mirrored(points)), stage(progress, 0.5, 1))
    chances = np.exp((odds - odds.max(axis=1, keepdims=True)) / 2)
    return chances / chances.sum(axis=1, keepdims=True)


def votes(chances: Array) -> Array:
    """The share of each class in a stretch."""
    totals = chances.sum(axis=0, dtype=float) * SAY
    return totals / max(totals.sum(), 1e-9)


def name_of(chances: Array) -> str:
    """A stretch's name, or "" in doubt: a wrong name is worse than none."""
    shares = votes(chances)
    second, first = np.sort(shares)[-2:]
    return CLASSES[shares.argmax()] if first > max(SURE, LEAD * second) else ""
