"""One fault of a take, as it is listed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..numerics.arrays import Array, runs

MOST_OF_A_KIND = 8  # so that one fault that keeps coming back does not hide the others


class Kind(Enum):
    SLIDE = "Slide"
    FLOAT = "Float"
    PENETRATION = "Penetration"
    JITTER = "Jitter"
    POP = "Pop"
    IMPOSSIBLE_JOINT = "Impossible Joint"
    TELEPORT = "Teleport"
    IMPOSSIBLE_FLIGHT = "Impossible Flight"
    OFF_BALANCE = "Off Balance"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    first: int  # the half-open range of samples
    stop: int
    bone: int  # in the skeleton; 0 is the object
    amount: float  # metres; radians for an impossible joint
    severity: float  # the amount over the least that is listed, which makes kinds comparable
    text: str


def worst(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The worst few of each kind, worst first."""
    counts, kept = Counter[Kind](), []
    for finding in sorted(findings, key=lambda each: (-round(each.severity, 4), each.first)):
        counts[finding.kind] += 1
        if counts[finding.kind] <= MOST_OF_A_KIND:
            kept.append(finding)
    return tuple(kept)


def stretches(mask: Array, gap: float, shortest: float = 0.0) -> list[tuple[int, int]]:
    """Where `mask` holds for `shortest` samples or more, joined over pauses of up to `gap`."""
    ranges = runs(mask)
    ranges = ranges[ranges[:, 1] - ranges[:, 0] >= shortest]
    if not len(ranges):
        return []
    apart = ranges[1:, 0] - ranges[:-1, 1] > gap
    firsts, stops = ranges[np.r_[True, apart], 0], ranges[np.r_[apart, True], 1]
    return list(zip(firsts.tolist(), stops.tolist(), strict=True))


def distance_text(metres: float) -> str:
    if metres < 0.0095:
        return f"{1000 * metres:.0f} mm"
    return f"{100 * metres:.0f} cm" if metres < 0.995 else f"{metres:.1f} m"


def bone_text(name: str) -> str:
    return f'"{name}"' if name else "The object"
