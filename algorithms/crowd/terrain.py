"""Where there is room, and the way to a goal from everywhere."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from . import fields
from .fields import FAR
from .grid import Grid

BODY = 0.25  # from the hips to a shoulder: a way is open if it has this clearance
COMFORT = 0.9  # routes prefer to keep this far from walls
SIGHT = 2.5  # the range of the sensors


@dataclass(frozen=True, eq=False)
class Route:
    distance: Array  # to the goal, counting more beside walls; FAR where there is no way
    direction: Array  # (dimensions, cells)


@dataclass(frozen=True, eq=False)
class Terrain:
    grid: Grid
    clearance: Array  # of each cell's centre from obstacles, up to SIGHT

    @classmethod
    def of(cls, grid: Grid, blocked: Array) -> Terrain:
        """The outermost cells become a wall, so that nobody leaves the grid."""
        inner = blocked.reshape(grid.shape)[(slice(1, -1),) * len(grid.shape)]
        walled = np.pad(inner, 1, constant_values=True)
        room = fields.clearance(walled, int(np.ceil(SIGHT / grid.cell)))
        return cls(grid, room.ravel() * np.float32(grid.cell))

    def room(self, points: Array) -> Array:
        return self.clearance.take(self.grid.index(points), mode="clip")

    def sees(self, eyes: Array, points: Array) -> Array:
        """Whether a body can go straight from each eye to its point (dimensions, count)."""
        offsets = points - eyes
        count = int(np.linalg.norm(offsets, axis=0).max(initial=0) / BODY) + 3
        line = eyes[:, None] + offsets[:, None] * np.linspace(0, 1, count)[1:-1, None]
        return np.asarray((self.room(line) >= BODY).all(axis=0))

    def route(self, goal: Array, progress: Progress = silent) -> Route:
        """Nothing is reachable from a goal that lies in an obstacle."""
        grid = self.grid
        is_open = self.clearance >= BODY
        squeeze = np.maximum(1 - self.clearance / COMFORT, 0)
        costs = np.where(is_open, 1 + 2 * squeeze**2, FAR).reshape(grid.shape)
        known = np.full(grid.size, FAR)
        if self.room(goal[:, None])[0] > 0:
            # A goal may stand closer to a wall than a body can.
            span = np.linspace(-BODY, BODY, 7)
            near = np.stack(np.meshgrid(*[span] * len(goal))).reshape(len(goal), -1)
            cells = grid.index(grid.confined(goal[:, None] + near))
            cells = cells[is_open[cells]]
            known[cells] = np.linalg.norm(grid.centres(cells).T - goal, axis=1) / grid.cell
        cost = fields.travel(costs, known.reshape(grid.shape), stage(progress, 0, 0.9))
        # Whoever is pressed against a wall, or into one, is led back to the open.
        back = fields.travel(np.where(cost < FAR, FAR, 1), np.where(cost < FAR, 0, FAR))
        is_reached = cost.ravel() < FAR
        direction = np.where(is_reached, fields.descent(cost), fields.descent(back))
        distance = np.where(is_reached, cost.ravel() * grid.cell, FAR)
        return Route(distance.astype(np.float32), direction)
