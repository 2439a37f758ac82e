"""Finding where a tracker took each leg for the other, and giving them back."""

from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..learned.encoding import ARMS, CHUNK, LEGS, world_points
from ..learned.posing import Puppet
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, runs, unit
from ..numerics.filters import running, running_median

# Costs are second differences of the directions of thighs and shins, so about radians.
SWITCH = 0.04  # the least that a change of sides must save
OVER_ROUGHNESS = 0.5  # and this share of the usual cost there
LASTING = 0.1  # for each second that the legs stay swapped
CLEAR = 0.5  # of the cost, at most, is left at one end of a swap or the other
OVER_ARMS = 4.0  # times their usual cost there, from which the arms have jumped
LONGEST = 2.0  # seconds


def unswapped(motion: Motion, anatomy: Anatomy) -> tuple[Motion, list[tuple[int, int]]]:
    """The motion, and the ranges of samples in which its legs were swapped."""
    size = max(CHUNK // len(motion.skeleton), 1)
    parts = (motion.cut(first, first + size) for first in range(0, len(motion), size))
    points = np.concatenate([world_points(forward(part), anatomy) for part in parts])
    ways, arms = (unit(np.diff(points[:, limbs], axis=2)) for limbs in (LEGS, ARMS))
    spans = _swaps(ways[:, :, :2].reshape(-1, 2, 6), arms.reshape(-1, 2, 6), motion.rate)
    if not spans:
        return motion, spans
    quats = motion.rotations.copy()
    for first, stop in spans:
        puppet = Puppet(motion.cut(first, stop), anatomy)
        for side, leg in enumerate(anatomy.legs):
            own, wanted = ways[first:stop, side], ways[first:stop, 1 - side]
            shin = puppet.world[:, leg.lower].copy()
            puppet.turn(leg.upper, rotations.between(own[:, 0], wanted[:, 0]))
            shin = rotations.multiply(rotations.between(own[:, 1], wanted[:, 1]), shin)
            now = puppet.world[:, leg.lower]
            puppet.turn(leg.lower, rotations.multiply(shin, rotations.inverse(now)))
        quats[first:stop] = puppet.quats
    return replace(motion, rotations=quats), spans


def _swaps(ways: Array, arms: Array, rate: float) -> list[tuple[int, int]]:
    """`ways` is (frames, sides, 6). A swap negates the sides' difference and keeps their sum."""
    if len(ways) < 6:
        return []
    padded = np.pad(ways, ((1, 1), (0, 0), (0, 0)), mode="edge")
    kept = _roughness(padded[:, 0] - padded[:, 1], 1)
    crossed = _roughness(padded[:, 0] - padded[:, 1], -1)
    common = _roughness(padded[:, 0] + padded[:, 1], 1)
    costs = crossed - kept + SWITCH + OVER_ROUGHNESS * running_median(np.minimum(kept, crossed))
    # Where both arms jump too, it is a cut, which may well be to the other foot.
    jolts = _roughness(np.pad(arms, ((1, 1), (0, 0), (0, 0)), mode="edge"), 1)
    costs[(jolts > OVER_ARMS * np.median(running(jolts, 4), axis=-1) + SWITCH).all(axis=1)] = np.inf
    is_clear = (costs < 0) & (crossed + common < CLEAR * (kept + common))
    if not is_clear.any():
        return []
    is_clear = np.pad(is_clear, 1)
    return [
        (first, stop)
        for first, stop in runs(_cheapest(costs, LASTING / rate)).tolist()
        if stop - first <= LONGEST * rate and is_clear[[first, stop]].any()
    ]


def _roughness(values: Array, sign: int) -> Array:
    """Of the four samples around each step, if those after it are multiplied by `sign`."""
    a, b, c, d = values[:-3], values[1:-2], sign * values[2:-1], sign * values[3:]
    return length(a - 2 * b + c) + length(b - 2 * c + d)


def _cheapest(switches: Array, lasting: float) -> Array:
    """Viterbi's algorithm for whether each sample is swapped."""
    straight, swapped, choices = 0.0, SWITCH, []
    for cost in switches.tolist():
        choices.append((swapped + cost < straight, swapped < straight + cost))
        straight, swapped = min(straight, swapped + cost), min(swapped, straight + cost) + lasting
    states = [swapped + SWITCH < straight]
    for came_from in reversed(choices):
        states.append(came_from[states[-1]])
    return np.array(states[::-1])
