"""Previewing paths, binding a cast to them, or both at once."""

from ...algorithms.crowd.simulation import simulate
from ...algorithms.crowd.steering import network_pilot
from ...algorithms.crowd.trips import Trip, trips_of
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress, stage
from ...scene import crowds, timing
from ..job import Commit, Job, Outcome, counted
from . import paths
from .cast import Cast, Performance
from .order import Order
from .site import read_site
from .training import scene_weights


def make(cast: Cast, order: Order, binds: bool) -> Job[Outcome]:
    """Without `binds`, only the paths are made."""
    if binds:
        cast.check_count(order.count)
    site, weights = read_site(cast, order), scene_weights()

    def compute(progress: Progress) -> Commit[Outcome]:
        planning = stage(progress, 0, 0.25 if binds else 1)
        layout = site.laid_out(order.seed, stage(planning, 0, 0.15))
        rules = cast.rules(order.speed, order.variety, stage(planning, 0.15, 0.5))
        pilot = network_pilot(weights[None])
        planned = simulate(layout, pilot, rules, order.seed, stage(planning, 0.5, 0.85))
        trips = trips_of(planned, order.seed)
        draw = paths.drawing(trips, cast.space, stage(planning, 0.85, 1))
        shown = cast.perform(trips, order.variety, stage(progress, 0.25, 1)) if binds else None
        warnings: tuple[str, ...] = ()
        if stuck := int((~planned.arrived).sum()):
            warnings = (f"{stuck:,} did not arrive: widen the narrow places, or lower the count",)
        warnings += tuple(
            f'"{mover.name}" runs into {hit:,}: slow it down, or give them room to step aside'
            for mover in site.movers
            if (hit := planned.run_into(mover))
        )

        def commit() -> Outcome:
            draw(crowds.PATHS.emptied(cast.model))
            crowds.remember(cast.model)
            if shown:
                return _populate(cast, trips, shown, warnings)
            return Outcome(f"Planned {counted(len(trips), 'path')}, {_duration(trips)}", warnings)

        return commit

    return Job(compute)


def bind(cast: Cast, variety: float) -> Job[Outcome]:
    curves = paths.curves()
    cast.check_count(len(curves))
    lines = [paths.read(curve, cast.space) for curve in curves]

    def compute(progress: Progress) -> Commit[Outcome]:
        pace = cast.rules(0, variety, stage(progress, 0, 0.15)).agility.pace
        trips = [line.trip(pace) for line in lines]
        shown = cast.perform(trips, variety, stage(progress, 0.15, 1))
        return lambda: _populate(cast, trips, shown, ())

    return Job(compute)


def _populate(cast: Cast, trips: list[Trip], shown: Performance, notes: tuple[str, ...]) -> Outcome:
    last, missed = shown.write(crowds.MEMBERS.emptied(cast.model))
    timing.play_until(last)
    crowds.remember(cast.model)
    return Outcome(
        f"Made a crowd of {len(trips):,}, {_duration(trips)}", notes + shown.warnings + missed
    )


def _duration(trips: list[Trip]) -> str:
    return f"{max(trip.timetable.times[-1] for trip in trips):.0f} s long"


def check_exists() -> None:
    if not (crowds.MEMBERS.collection() or crowds.PATHS.collection()):
        raise UserError("There is no crowd in this scene")


def remove() -> Outcome:
    for shelf in (crowds.MEMBERS, crowds.PATHS):
        shelf.remove(crowds.remembered())
    return Outcome("Removed the crowd and its paths")
