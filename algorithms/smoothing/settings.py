"""What a user may choose about smoothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from ..body.roles import Part


class Method(Enum):
    ADAPTIVE = "Adaptive"
    UNSCENTED = "Unscented"  # with a velocity in its state
    RANDOM_WALK = "Random Walk"  # the unscented filter as it was published


@dataclass(frozen=True)
class SmoothSettings:
    strength: float = 1.0  # 0 changes nothing, 1 removes the estimated noise, 4 visibly more
    method: Method = Method.ADAPTIVE
    part_strengths: Mapping[Part, float] = field(default_factory=dict)  # multipliers, default 1
    bones: frozenset[str] | None = None  # names; None is all, the object included
    span: tuple[float, float] | None = None  # seconds from the first sample; soft ends inside it
    repair: bool = True
    limit_hinges: bool = False  # keep knees and elbows from bending the wrong way
