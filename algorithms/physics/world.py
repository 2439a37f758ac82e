"""What a body is up against: gravity, the ground's grip, and what it carries."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..body.anatomy import Anatomy

EARTH = 9.81
ADULT = 1.2  # metres of size
LEG = 0.7  # sizes from the hip joint to the ankle
LIFE_SIZE = (0.25, 4.0)  # metres; a rig beyond that was more likely imported in other units


@dataclass(frozen=True)
class World:
    gravity: float = EARTH  # metres a second squared
    unit: float = 1.0  # the metres in a unit of the world
    friction: float = 0.8  # the most sideways force for each of downward force
    loads: tuple[float, float] = (0.0, 0.0)  # in the left and the right hand, in body masses

    def is_life_size(self, anatomy: "Anatomy") -> bool:
        return LIFE_SIZE[0] < anatomy.size * self.unit < LIFE_SIZE[1]

    def fall(self, anatomy: "Anatomy") -> float:
        """Gravity in sizes a second squared. A body that is not life size falls as an adult."""
        return self.gravity / (anatomy.size * self.unit if self.is_life_size(anatomy) else ADULT)
