"""The social force model (Helbing and Molnar 1995) as a pilot, for comparison with the network.

It has the same routes, limits of speed and standing places, but may step in any direction.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.crowd.safety import wall
from ..algorithms.crowd.steering import View
from ..algorithms.crowd.walkers import Agility, Walkers, flyable, inner

RELAXATION = 0.5  # seconds
PEOPLE, PEOPLE_RANGE = 2.1, 0.3  # the potential's height in m²/s², and its range
WALLS, WALL_RANGE = 10.0, 0.2
STEP = 2.0  # seconds of someone's walk for which they are given room
VIEW, BEHIND = np.radians(100), 0.5
SUBSTEPS = 4  # the forces are too stiff for a whole tick


def social_force(walkers: Walkers, view: View, agility: Agility) -> Walkers:
    position, velocity = walkers.position, walkers.heading * walkers.speed
    is_someone, span = view.offsets.any(axis=0), agility.tick / SUBSTEPS
    for step in range(SUBSTEPS):
        others = walkers.position[:, None] + view.offsets + view.velocities * (step * span)
        away = position[:, None] - others
        ahead = away - STEP * view.velocities
        near, far = (np.sqrt(inner(each, each)) + 1e-9 for each in (away, ahead))
        strides = STEP**2 * inner(view.velocities, view.velocities)
        minor = 0.5 * np.sqrt(np.maximum((near + far) ** 2 - strides, 1e-4))
        slope = (near + far) / (4 * minor) * (away / near + ahead / far)
        heeded = np.where(-inner(away, view.way[:, None]) / near > np.cos(VIEW), 1, BEHIND)
        push = PEOPLE / PEOPLE_RANGE * np.exp(-minor / PEOPLE_RANGE) * heeded * is_someone
        room, outward = wall(view.terrain, position)
        force = (view.way * view.top - velocity) / RELAXATION + (push * slope).sum(axis=1)
        force += WALLS / WALL_RANGE * np.exp(-room / WALL_RANGE) * outward
        velocity = velocity + force * span
        velocity *= np.minimum(1.3 * view.top / (np.linalg.norm(velocity, axis=0) + 1e-9), 1)
        position = position + velocity * span
    heading = flyable(velocity + 1e-3 * walkers.heading)
    return replace(
        walkers, position=position, heading=heading, speed=inner(velocity, heading) * (view.top > 0)
    )
