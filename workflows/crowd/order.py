"""What crowd the animator asks for."""

from dataclasses import dataclass
from enum import Enum


class Behaviour(Enum):
    GOAL = "Go to Goal"
    FOLLOW = "Follow Leader"
    GATHER = "Gather"


@dataclass(frozen=True)
class Order:
    """Objects and the collection are given by name. An empty name is none."""

    count: int
    behaviour: Behaviour
    goal: str
    obstacles: str
    ground: str
    area: str
    other_goal: str
    other_area: str
    speed: float
    variety: float
    seed: int
