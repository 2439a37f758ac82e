"""The state of everyone in a simulation, and how they move in one tick."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array

STRIDE = 0.2  # covered in one tick at the usual pace
STEEPEST = 0.85  # the sine of a flier's steepest climb or dive
PIVOT = 0.4  # the share of the turning rate that is left at a standstill


@dataclass(frozen=True)
class Agility:
    pace: float = 1.25  # the usual speed, per second
    acceleration: float = 1.2
    braking: float = 2.0
    turning: float = 1.5  # radians per second

    @property
    def tick(self) -> float:
        return STRIDE / self.pace

    def hastened(self, pace: float) -> Agility:
        """The same ways, travelled at another pace."""
        k = pace / self.pace
        return Agility(pace, self.acceleration * k**2, self.braking * k**2, self.turning * k)


@dataclass(frozen=True, eq=False)
class Walkers:
    """People are on the last axis. Single precision doubles the speed of training."""

    position: Array  # (dimensions, people)
    heading: Array  # unit vectors
    speed: Array
    pace: Array  # the speed that each would like

    def sides(self) -> list[Array]:
        """The directions in which they can turn: left, and in the air also up."""
        x, y = self.heading[:2]
        if len(self.heading) == 2:
            return [np.stack([-y, x])]
        level, z = np.hypot(x, y), self.heading[2]
        return [np.stack([-y, x, 0 * z]) / level, np.stack([-x * z, -y * z, level**2]) / level]

    def advanced(self, push: Array, turns: list[Array], top: Array, agility: Agility) -> Walkers:
        """`push` and a turn to each of the sides run from -1 to 1. `top` limits the speed."""
        change = push * np.where(
            push > 0, np.float32(agility.acceleration), np.float32(agility.braking)
        )
        speed = np.clip(self.speed + change * agility.tick, 0, top)
        freedom = np.minimum(PIVOT + speed / self.pace, 1) * (top > 0)
        heading = self.heading
        for side, turn in zip(self.sides(), turns, strict=True):
            heading = heading + side * np.tan(turn * freedom * (agility.turning * agility.tick))
        heading = flyable(heading)
        position = self.position + heading * (speed * agility.tick)
        return replace(self, position=position, heading=heading, speed=speed)


def inner(a: Array, b: Array) -> Array:
    """Dot product along the first axis."""
    return np.einsum("i...,i...->...", a, b)


def flyable(directions: Array) -> Array:
    """Unit headings, none of which points straight up or down."""
    level = directions[:2] + np.float32(1e-9)
    if len(directions) == 3:
        steepest = np.hypot(*level) * float(np.tan(np.arcsin(STEEPEST)))
        level = np.vstack([level, np.clip(directions[2], -steepest, steepest)])
    return level / np.sqrt(inner(level, level))


def stopping_speed(distance: Array, agility: Agility) -> Array:
    """The speed from which gentle braking ends at that distance."""
    return np.sqrt(np.maximum(distance, 0) * (0.8 * agility.braking))
