"""Which of the clips' steps are fit to be examples."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array
from .analysis import Clip
from .features import Coding, Example
from .idling import waits
from .support import SLOW_JOG

NOWHERE = 2.0  # sizes within which a clip that waits only shuffles
STRIDES = (("LDR", "RDL"), ("FLF", "FRF"))
# From which a gait is lopsided. Plain ones of CMU subjects 16, 35 and 104 reach 0.11 and 0.14.
LIMP = 0.25  # the logarithm of one step's length over the other's
CARRIAGE = 0.25  # of a quaternion's parts, between a limb's mean pose and its twin's: 29 degrees
FEWEST = 3  # steps with each foot that can show it


def chosen(coding: Coding, clips: Sequence[Clip]) -> list[Example]:
    """An idle's shuffles are no walk, and mirror images would blend a limp or a held bag away."""
    going = [clip for clip in clips if not _shuffles(clip)]
    if not any(p.kind[0] is p.kind[1] for clip in going for p in clip.cutting.pieces):
        going = list(clips)
    found = [(c.mirrored, e) for c in going for e in coding.examples(c, c.cutting.pieces)]
    if _runs_are_misread([example for _, example in found]):
        found = [(m, e) for m, e in found if "F" not in e.piece.string]
    for strings in STRIDES:
        own, images = (
            [[e for m, e in found if m == mirrored and e.piece.string == s] for s in strings]
            for mirrored in (False, True)
        )
        if min(map(len, own)) >= FEWEST and _is_lopsided(coding, own, images):
            found = [(m, e) for m, e in found if not (m and e.piece.string in strings)]
    return [example for _, example in found]


def _shuffles(clip: Clip) -> bool:
    places = clip.trajectory.places
    return waits(clip) and np.abs(places - places[0]).max() < NOWHERE


def _runs_are_misread(steps: list[Example]) -> bool:
    """A few at a walking pace, among many walking steps, are contacts that were missed."""
    walks, runs = ([e.piece.speed for e in steps if e.piece.string in each] for each in STRIDES)
    return 0 < 2 * len(runs) < len(walks) and bool(np.median(runs) < SLOW_JOG)


def _is_lopsided(coding: Coding, own: list[list[Example]], images: list[list[Example]]) -> bool:
    """Each holds the steps from the left foot, and those from the right."""
    left, right = (np.median([step.length for step in steps]) for steps in own)
    anatomy, (bones, channels) = coding.anatomy, np.nonzero(coding.varying)
    limbs = [bone for limb in anatomy.arms + anatomy.legs for bone in (limb.upper, limb.lower)]
    columns = np.flatnonzero(np.isin(bones, limbs) & (channels < 4)) - len(bones)

    def usual(sides: list[list[Example]]) -> Array:
        means = ([step.rows[:, columns].mean(axis=0) for step in steps] for steps in sides)
        return np.mean([np.median(each, axis=0) for each in means], axis=0)

    apart = np.abs(usual(own) - usual(images)).max(initial=0)
    return bool(abs(np.log(left / right)) > LIMP or apart > CARRIAGE)
