"""Teaches a network the class of each sample. Every class comes up often, from every performer."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ..algorithms.learned.actions import CLASSES, INPUTS, inputs_of
from ..algorithms.learned.encoding import mirrored
from ..algorithms.motion.resampling import interpolate
from ..algorithms.numerics.arrays import Array
from . import errors, gestures, windows
from .fitting import fit
from .labels import UNKNOWN, labels_of
from .network import Network
from .sources import Clip

STEPS, BATCH, SIZE = 1200, 32, 56
OFTEN = {
    "": 2.5,
    "Walk": 2.5,
    "Dance": 1.5,
    "Idle": 1.5,
    "Run": 1.5,
    "Kick": 1.5,
}  # these vary most
ACTED: dict[str, tuple[Callable[[Generator, Array], Array], float]] = {  # and how often
    "Wave": (gestures.waving, 0.9),
    "Stretch": (gestures.stretching, 0.35),
    "Throw": (gestures.throwing, 0.35),
    "Squat": (gestures.squatting, 0.5),
    "Sit": (gestures.sitting, 0.4),
    "Kick": (gestures.kicking, 0.4),
    "Jump": (gestures.jumping, 0.25),
    "Hop": (gestures.hopping, 0.6),
}
ON_THE_SPOT = ("Run", "Hop", "Jump")  # which the corpus has only on the move
ARMS_FROM = ("", "Idle", "Walk", "Dance")
OF_THE_LEGS = ("Walk", "Climb", "Sit", "Squat", "Hop", "Jump", "Kick")


def train(clips: Sequence[Clip], rng: Generator, steps: int = STEPS) -> Network:
    examples = _Examples(clips, rng)
    network = Network(INPUTS, len(CLASSES), 96, (1, 2, 4, 8, 12), dropout=0.15)

    def loss() -> Tensor:
        inputs, labels, present = map(torch.from_numpy, examples.batch())
        odds = network(inputs, present).flatten(0, 1)
        return functional.cross_entropy(
            odds, labels.flatten(), ignore_index=UNKNOWN, label_smoothing=0.05
        )

    fit(network, loss, steps, 4e-3)
    return network


class _Examples:
    def __init__(self, clips: Sequence[Clip], rng: Generator) -> None:
        self.rng, self.clips, self.labels = rng, clips, [labels_of(clip) for clip in clips]
        self.chances = {}  # of each clip, by class
        for index, name in enumerate(CLASSES):
            sizes = np.sqrt([np.count_nonzero(labels == index) for labels in self.labels])
            totals = Counter[str]()
            for clip, size in zip(clips, sizes, strict=True):
                totals[clip.performer] += size
            if sizes.any():
                sizes /= np.array([max(totals[clip.performer], 1) for clip in clips]) ** 0.6
                self.chances[name] = sizes / sizes.sum()
        self.names = [
            n for n in CLASSES if n in self.chances or (n in ACTED and "Idle" in self.chances)
        ]
        if not self.names:
            raise SystemExit("No take's name says what it shows: name files like kick_03.bvh")
        self.shares = np.array([OFTEN.get(name, 1.0) for name in self.names])

    def batch(self) -> tuple[Array, Array, Array]:
        rng = self.rng
        names = rng.choice(self.names, BATCH, p=self.shares / self.shares.sum())
        points, labels = (np.stack(e, axis=1) for e in zip(*map(self._example, names), strict=True))
        points = windows.on_other_bodies(rng, points)
        for index in np.flatnonzero(rng.random(BATCH) < 0.15):
            points[:, index] = errors.wobbling(rng, points[:, index])
        # Takes and segments begin and end anywhere.
        counts = np.where(rng.random(BATCH) < 0.25, rng.integers(SIZE // 2, SIZE, BATCH), SIZE)
        present = np.arange(SIZE)[:, None] < counts
        points = points[np.minimum(np.arange(SIZE)[:, None], counts - 1), np.arange(BATCH)]
        return inputs_of(points), np.where(present, labels, UNKNOWN), present

    def _example(self, name: str) -> tuple[Array, Array]:
        rng = self.rng
        can_act = name in ACTED and "Idle" in self.chances
        if can_act and (name not in self.chances or rng.random() < ACTED[name][1]):
            points, labels = self._window("Idle")
            points = ACTED[name][0](rng, points).astype(np.float32)
            points = mirrored(points) if rng.random() < 0.5 else points
            labels = np.where(labels == CLASSES.index("Idle"), CLASSES.index(name), UNKNOWN)
        else:
            points, labels = self._window(name)
        if name in ON_THE_SPOT and rng.random() < 0.35:
            points = points - points[:, :1] * np.array([1, 1, 0], "f4") * rng.uniform(0.5, 1)
        if name in OF_THE_LEGS and rng.random() < 0.35:
            donor = rng.choice(
                [each for each in ARMS_FROM if each in self.chances] or [*self.chances]
            )
            points = gestures.with_arms_of(points, self._window(donor)[0])
            labels = np.where(labels == CLASSES.index(name), labels, UNKNOWN)
        return gestures.restyled(rng, points), labels

    def _window(self, name: str) -> tuple[Array, Array]:
        """Around a sample of the class."""
        rng = self.rng
        index = rng.choice(len(self.clips), p=self.chances[name])
        points, labels = self.clips[index].points, self.labels[index]
        at = rng.choice(np.flatnonzero(labels == CLASSES.index(name)))
        speed = np.exp(rng.normal(0.03, 0.17))
        first = max(min(at - int(rng.uniform(0.2, 0.8) * SIZE * speed), len(points) - SIZE), 0)
        positions = np.arange(SIZE) * speed
        part = interpolate(points[first : first + int(positions[-1]) + 2], positions)
        labels = np.append(labels, UNKNOWN).take(first + positions.round().astype(int), mode="clip")
        part = part.astype(np.float32)
        return (mirrored(part) if rng.random() < 0.5 else part), labels
