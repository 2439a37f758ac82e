"""Trips as curves that can be edited, with their timetables stored on them."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from bpy.types import Collection, Object

from ...algorithms.crowd.trips import Timetable, Trip, bezier, distances_along
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress
from ...scene import crowds, records, schema
from ...scene.curves import line_of
from .cast import Space


@dataclass(frozen=True, eq=False)
class Plan:
    times: Array
    distances: Array  # in scene units
    seed: int
    dimensions: int


PLAN: records.Field[Plan] = records.Field("crowd_plan", schema.crowd_plan(Plan))  # on a path
FOCUS: records.Field[tuple[float, ...]] = records.Field("crowd_focus")  # on a path, in scene units


@dataclass(frozen=True, eq=False)
class Drawn:
    """A curve as it is now. One that the animator has added has no timetable."""

    line: Array
    timetable: Timetable | None
    seed: int
    focus: tuple[float, ...] | None = None

    def trip(self, pace: float) -> Trip:
        distance = float(distances_along(self.line)[-1])
        timetable = self.timetable or Timetable.steady(distance, pace)
        return Trip(self.line, timetable.over(distance), self.seed, self.focus)


def drawing(trips: list[Trip], space: Space, progress: Progress) -> Callable[[Collection], None]:
    """Works the curves out, and gives the function that adds them."""
    shapes = []
    for number, trip in enumerate(trips):
        progress(number / len(trips))
        shapes.append(bezier(space.to_scene(trip.line) / space.unit) * space.unit)

    def draw(collection: Collection) -> None:
        for number, (trip, points) in enumerate(zip(trips, shapes, strict=True), 1):
            times, distances = trip.timetable.times, trip.timetable.distances * space.unit
            digits = 4 - int(np.log10(space.unit))
            plan = Plan(times.round(4), distances.round(digits), trip.seed, space.dimensions)
            PLAN.set(curve := crowds.add_curve(f"Path {number:03}", points, collection), plan)
            FOCUS.set(curve, _scaled(trip.focus, space.unit))

    return draw


def check_previewed() -> None:
    collection = crowds.PATHS.collection()
    if not collection or not any(each.type == "CURVE" for each in collection.all_objects):
        raise UserError("There are no paths to bind: press Preview Paths first")


def curves() -> list[Object]:
    check_previewed()
    return [each for each in crowds.PATHS.collection().all_objects if each.type == "CURVE"]


def read(curve: Object, space: Space) -> Drawn:
    plan = PLAN.get(curve)
    if plan and plan.dimensions > space.dimensions:
        raise UserError("These paths are a flock's: choose a rider, or preview paths for people")
    line = space.to_plan(line_of(curve))
    line[:, space.dimensions :] = 0
    if not plan:
        return Drawn(line, None, zlib.crc32(curve.name.encode()))
    timetable = Timetable(plan.times, plan.distances / space.unit)
    return Drawn(line, timetable, plan.seed, _scaled(FOCUS.get(curve), 1 / space.unit))


def _scaled(focus: tuple[float, ...] | None, factor: float) -> tuple[float, ...] | None:
    return focus and tuple(factor * each for each in focus[:2])
