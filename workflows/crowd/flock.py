"""Copies of any object, each on an empty that flies along its path."""

import math

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...algorithms.crowd.flight import attitudes
from ...algorithms.crowd.simulation import Rules
from ...algorithms.crowd.terrain import BODY
from ...algorithms.crowd.trips import Trip
from ...algorithms.crowd.walkers import Agility
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ...scene import crowds, riders, surroundings
from ...scene.timing import scene_fps
from .cast import Performance, Space, key_step, size_of
from .site import check_count

MOST_RIDERS = 2_000
PACE = 3.0  # six body lengths a second
PACES = (0.1, 30.0)


class Flock:
    def __init__(self, rider: str) -> None:
        self.model: Object = surroundings.named("object", rider, "rider")
        if self.model in crowds.MEMBERS.ours() + crowds.PATHS.ours():
            raise UserError(f'"{rider}" belongs to the crowd: choose the original as the rider')
        matrix = surroundings.world_matrix(self.model)
        self.home = matrix[:3, 3]
        found = surroundings.shapes(crowds.family(self.model), f'"{rider}"')
        if found:
            reach = np.abs(np.vstack(found) - self.home).max()
        else:
            reach = BODY * np.linalg.norm(matrix[:3, :3], axis=0).max()
        if not reach > 1e-6:
            raise UserError(f'"{rider}" has no size: scale it up')
        self.space = Space(float(reach) / BODY, 0.0, 3)
        self.first, self.fps = bpy.context.scene.frame_start, scene_fps()

    def check_count(self, count: int) -> None:
        check_count(count, MOST_RIDERS, "riders")

    def rules(self, speed: float, variety: float, progress: Progress) -> Rules:
        pace = speed / self.space.unit or PACE
        if not PACES[0] <= pace <= PACES[1]:
            low, high = (each * self.space.unit for each in PACES)
            raise UserError(f"A rider of this size flies at {low:.3g} to {high:.3g}: change Speed")
        return Rules(Agility().hastened(pace), variety=variety)

    def perform(self, trips: list[Trip], variety: float, progress: Progress) -> Performance:
        step, flights = key_step(self.fps), []
        for number, trip in enumerate(trips):
            progress(number / len(trips))
            frames = step * np.arange(math.ceil(trip.timetable.times[-1] * self.fps / step) + 2)
            times = frames / self.fps
            places = self.space.to_scene(trip.at(times))
            flights.append((self.first + frames, places, attitudes(trip, times)))
        last = max(float(frames[-1]) for frames, *_ in flights)

        def write(collection: Collection) -> tuple[float, tuple[str, ...]]:
            originals = crowds.family(self.model)
            above = surroundings.world_matrix(self.model) @ self.model.matrix_basis.inverted_safe()
            above[:3, 3] -= self.home
            for number, (trip, flight) in enumerate(zip(trips, flights, strict=True), 1):
                random = np.random.default_rng(trip.seed)
                carrier = riders.add_carrier(f"Flight {number:03}", collection, *flight)
                copies = crowds.MEMBERS.copy_family(originals, collection, f"{number:03}")
                shown = 0.2 * BODY * self.space.unit
                riders.seat(copies[0], carrier, above, size_of(random, variety), shown)
                phase = random.random() * min(variety, 1)
                for copy in copies:
                    riders.repeat_action(copy, phase, self.first, last)
            return last, ()

        return Performance(write)
