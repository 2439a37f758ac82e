"""Jitter and pops: what smoothing takes out of a take. Lengths are in sizes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import tail
from ..body.roles import Part
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length
from ..numerics.filters import averaged
from ..smoothing.smoother import Smoothed
from .findings import Finding, Kind, bone_text, distance_text, stretches

# Both lie just above what most clean optical takes of the CMU database have.
JITTER = 0.006  # of a part of the body, on average
POP = 0.05  # of the point that is thrown furthest
JITTER_SECONDS = 0.5  # over which it is averaged, and for which it must last
PAUSE = 2.0  # seconds within which jitter that comes back is the same finding
TOGETHER = 0.1  # seconds within which the pops of any bones are one
VERBS = {"pop": "pops", "flip": "flips", "freeze": "freezes", "gap": "has no keys"}


@dataclass(frozen=True, eq=False)
class Removed:
    """What smoothing removed from a motion."""

    anatomy: Anatomy
    rate: float
    distances: Array  # (frames, bones), of the tails
    weights: Array  # (bones,)
    turns: Array  # (frames, bones), the angle of each bone against its parent
    repairs: list[tuple[int, int, int, str]]  # first, stop, bone and kind
    sound: Array  # (frames, bones): neither the bone nor one above it is repaired

    @classmethod
    def of(cls, motion: Motion, smoothed: Smoothed, anatomy: Anatomy) -> "Removed":
        pairs = zip(motion.in_parts(), smoothed.motion.in_parts(), strict=True)
        parts = zip(*(_differences(*pair, anatomy) for pair in pairs), strict=True)
        distances, turns, lengths = map(np.vstack, parts)
        weights = lengths.sum(axis=0) / lengths.sum()
        skeleton, rate = motion.skeleton, motion.rate
        sound, repairs = np.ones(turns.shape, bool), []
        for repair in smoothed.repairs:
            first, stop = round(repair.start * rate), min(round(repair.end * rate), len(motion))
            bone = skeleton.names.index(repair.bone)
            repairs.append((first, stop, bone, repair.kind))
            sound[max(first - (stop - first), 0) : stop, bone] = False  # sparse keys reach back
        for bone, parent in enumerate(skeleton.parents[1:], 1):
            sound[:, bone] &= sound[:, parent]
        return cls(anatomy, rate, distances, weights, turns, repairs, sound)

    @property
    def jitter(self) -> float:
        """The mean over the body and the take."""
        return _mean(self.distances, self.sound * self.weights)


def find_jitter(removed: Removed, metres: float) -> Iterator[Finding]:
    """By parts of the body. `metres` are those in a size."""
    parts, rate = removed.anatomy.parts(), removed.rate
    lasting = min(JITTER_SECONDS * rate, len(removed.sound))
    for part in Part:
        bones = np.flatnonzero([own is part for own in parts] * removed.weights)
        if not len(bones):
            continue
        distances = removed.distances[:, bones]
        weights = removed.sound[:, bones] * removed.weights[bones]
        sums = np.column_stack([(distances * weights).sum(axis=1), weights.sum(axis=1)])
        shaking, counted = averaged(sums, JITTER_SECONDS * rate / 2).T
        for first, stop in stretches(shaking > JITTER * counted, PAUSE * rate, lasting):
            amount = _mean(distances[first:stop], weights[first:stop])
            own = (removed.turns[first:stop, bones] * weights[first:stop]).sum(axis=0)
            text = f"The {part.value.lower()} jitters by {distance_text(amount * metres)}"
            bone = int(bones[own.argmax()])
            yield Finding(Kind.JITTER, first, stop, bone, amount * metres, amount / JITTER, text)


def find_pops(removed: Removed, metres: float) -> Iterator[Finding]:
    """Also flips, freezes and holes. Samples that are not numbers are listed however small."""
    skeleton, seen = removed.anatomy.skeleton, []
    below = {bone: skeleton.subtree(bone) for bone in {repair[2] for repair in removed.repairs}}
    faulty = np.zeros(len(removed.sound), bool)
    for first, stop, bone, kind in removed.repairs:
        amount = float(removed.distances[first:stop, below[bone]].max())
        if (amount > POP and kind != "limit") or kind == "nan":
            # Every bone above a thrown point is as far off, so its own turn tells whose it was.
            blame = amount * (removed.turns[first:stop, bone].max() + 1e-3)
            seen.append((first, blame, amount, bone, kind))
            faulty[first:stop] = True
    starts = np.array([each[0] for each in seen])
    for first, stop in stretches(faulty, TOGETHER * removed.rate):
        together = seen[slice(*np.searchsorted(starts, [first, stop]))]
        _, _, _, bone, kind = max(together, key=lambda each: each[1])
        amount, name = max(each[2] for each in together), bone_text(skeleton.names[bone])
        text = f"{name} has values that are not numbers"
        if kind in VERBS:
            text = f"{name} {VERBS[kind]}, and is off by {distance_text(amount * metres)}"
        yield Finding(Kind.POP, first, stop, bone, amount * metres, max(amount / POP, 1), text)


def _differences(before: Motion, after: Motion, anatomy: Anatomy) -> tuple[Array, Array, Array]:
    """The way of each bone's tail and its turn, both (frames, bones), and its summed length.

    Bones count by their length, so fingers and faces do not outvote the limbs. Those that do not
    hang from the hips have no way and no length.
    """
    old, new = forward(before), forward(after)
    ways, lengths = np.zeros(old.heads.shape[:2]), np.zeros(len(before.skeleton))
    for bone in before.skeleton.subtree(anatomy.hips):
        tails = tail(old, bone)
        ways[:, bone] = length(tail(new, bone) - tails) / anatomy.size
        lengths[bone] = (length(tails - old.heads[:, bone]) / anatomy.size + 1e-9).sum()
    cosines = np.abs(dot(before.rotations, after.rotations))
    return ways, 2 * np.arccos(np.minimum(cosines, 1)), lengths


def _mean(values: Array, weights: Array) -> float:
    return float((values * weights).sum() / max(weights.sum(), 1e-30))
