"""Solve Goals: all of them together, with the smallest change."""

from typing import TYPE_CHECKING, Any

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ..constraints import fitting, goals
from ..job import counted
from .step import Given, Made, Settings, Step

if TYPE_CHECKING:
    from ...scene.takes import Take


def _read(take: "Take", settings: Settings) -> list[tuple[str, list[Any]]]:
    """Each goal's label and demands. Its objects are read where they are now."""
    if not settings["goals"]:
        raise UserError("There is no goal to solve: add one with the plus button")
    listed = [goals.Goal(**each) for each in settings["goals"]]
    return [(goal.label, goals.demands_of(take, goal)) for goal in listed]


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.constraints.spacetime import Miss, meet

    take, demands = given.take, [demand for _, own in given.read for demand in own]
    fitting.require_free(given, [demand.bone for demand in demands])
    fitted = meet(take.motion, take.anatomy, demands, take.contacts, progress)
    found, misses = iter(fitted.misses), []
    for label, own in given.read:
        worst = max(
            (next(found) for _ in own), key=lambda miss: miss.distance, default=Miss(0, 0, False)
        )
        label += ", in a flight that keeps its arc," if worst.in_flight else ""
        misses.append((label, worst.distance, take.timing.first + worst.sample * take.timing.step))
    return Made(
        fitted.motion,
        f"solved {counted(len(misses), 'goal')}",
        fitting.doubts(given, misses, fitted.slip),
        found=[distance for _, distance, _ in misses],
    )


STEP = Step(
    "solve_goals",
    "Solve Goals",
    "Meet all goals together with the smallest, smoothest change. Planted feet stay",
    "CON_KINEMATIC",
    "fitted",
    _apply,
    kept={"goals": ()},
    read=_read,
    cost=3,
    in_batch=False,
)
