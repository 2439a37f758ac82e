"""The rule that backs the network up: nobody steps into someone else, or into a wall."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array
from .steering import View
from .terrain import Terrain
from .walkers import Agility, Walkers, inner

GAP = 0.56  # between hips
WALL_GAP = 0.32
ROUNDS = 3
STAND_OFF, CLOSE = 0.8, 1.3  # seconds, and metres


def right_of_way(view: View, near: Array, left: Array, waited: Array) -> Array:
    """Who may go without looking, which ends a stand-off in which everyone yields.

    It is whoever has waited a while, and has less distance `left` than the others close by.
    """
    rank = np.where(left > 0, left, np.inf)  # those who have arrived are not in the queue
    return (waited > STAND_OFF) & (left > CLOSE) & is_first(view, near, rank)


def is_first(view: View, near: Array, rank: Array) -> Array:
    """Who has nobody of a lower rank close by. `near` numbers the view's neighbours."""
    is_close = (inner(view.offsets, view.offsets) < CLOSE**2) & (near < len(rank))
    return ~np.asarray((is_close & (rank.take(near, mode="clip") < rank)).any(axis=0))


def made_safe(before: Walkers, after: Walkers, view: View, agility: Agility) -> Walkers:
    """Takes from each step what leads too close, so people stop short or slip past sideways.

    Nobody is pushed, so those who stand stay where they are.
    """
    step = after.position - before.position
    distance = np.sqrt(inner(view.offsets, view.offsets))
    toward = view.offsets / np.maximum(distance, 1e-9)
    # Two who approach each other may each use half of the room, and leave some to brake in.
    spare = np.where(distance > 0, 0.5 * np.maximum(distance - GAP, 0), np.inf)
    spare += 0.5 * np.maximum(inner(toward, view.velocities), 0) * agility.tick
    room, outward = wall(view.terrain, before.position)
    toward = np.concatenate([toward, -outward[:, None]], axis=1)
    spare = np.vstack([spare, np.maximum(room - WALL_GAP, 0)])
    people = np.arange(step.shape[1])
    for _ in range(ROUNDS):
        excess = inner(toward, step[:, None]) - spare
        worst = excess.argmax(axis=0)
        step = step - toward[:, worst, people] * np.maximum(excess[worst, people], 0)
    closing = inner(toward, step[:, None])
    step = step * np.minimum((spare + 0.003) / np.maximum(closing, 1e-9), 1).min(axis=0)
    position = view.terrain.grid.confined(before.position + step)
    position = np.where(view.terrain.room(position) > 0, position, before.position)
    speed = np.linalg.norm(position - before.position, axis=0) / agility.tick
    return replace(after, position=position, speed=speed)


def wall(terrain: Terrain, points: Array) -> tuple[Array, Array]:
    """The distance to the nearest wall, and the direction away from it."""
    axes = np.eye(len(points))
    probes = points[:, None] + (np.hstack([axes, -axes]) * terrain.grid.cell / 2)[..., None]
    room = terrain.grid.interpolate(terrain.clearance, probes.reshape(len(points), -1))
    ahead, behind = room.reshape(2, len(points), -1)
    slope = ahead - behind
    return (ahead + behind).mean(axis=0) / 2, slope / (np.linalg.norm(slope, axis=0) + 1e-9)
