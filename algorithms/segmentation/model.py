"""`Segmentation`: where a take's behaviours, transitions and cycles are."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

LARGEST_SHARE = 0.45  # of a behaviour, that the transition at one of its ends may take
HARD_CUT = 0.001  # seconds; a shorter transition is none


@dataclass(frozen=True)
class Behaviour:
    """Times are seconds from the take's first frame."""

    label: str  # equal labels mean the same behaviour
    cut: float  # where it takes over from the one before; 0 for the first
    transition: float = 0.0  # the length of the change, centred on `cut`
    cycles: tuple[float, ...] = ()  # the cuts between repetitions
    corrected: bool | None = False  # by the animator; None in an old file, which does not tell


@dataclass(frozen=True)
class Segment:
    kind: Literal["behaviour", "transition"]
    label: str
    start: float
    end: float
    cycles: tuple[float, ...] = ()


@dataclass(frozen=True)
class Segmentation:
    behaviours: tuple[Behaviour, ...]  # in order; at least one
    duration: float

    def spans(self) -> list[tuple[float, float]]:
        """Each behaviour from its cut to the next."""
        return list(pairwise([*(behaviour.cut for behaviour in self.behaviours), self.duration]))

    def transitions(self) -> list[float]:
        """The length of the transition into each behaviour, shortened so that none overlap."""
        lengths = [end - start for start, end in self.spans()]
        return [0.0] + [
            min(behaviour.transition, 2 * LARGEST_SHARE * min(neighbours))
            for behaviour, neighbours in zip(self.behaviours[1:], pairwise(lengths), strict=True)
        ]

    def segments(self) -> list[Segment]:
        """Behaviours and transitions that tile the take. A hard cut has no transition."""
        halves = [length / 2 if length >= HARD_CUT else 0.0 for length in [*self.transitions(), 0]]
        segments: list[Segment] = []
        for behaviour, (start, end), (lead, tail) in zip(
            self.behaviours, self.spans(), pairwise(halves), strict=True
        ):
            if lead > 0:
                label = f"{segments[-1].label}-{behaviour.label}"
                segments.append(Segment("transition", label, start - lead, start + lead))
            segments.append(Segment("behaviour", behaviour.label, start + lead, end - tail))
            inside = tuple(t for t in behaviour.cycles if start + lead <= t <= end - tail)
            segments[-1] = replace(segments[-1], cycles=inside)
        return segments
