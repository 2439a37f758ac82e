"""Finding and correcting the current take's foot contacts."""

from bpy.types import Object

from ..algorithms.body.roles import POINTS
from ..algorithms.feet.contacts import find_contacts
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress
from ..scene import takes
from . import results
from .job import Commit, Job, Outcome, counted


def find(armature: Object) -> Job[Outcome]:
    take = takes.current_take(armature)

    def compute(progress: Progress) -> Commit[Outcome]:
        contacts = find_contacts(take.motion, take.anatomy)

        def commit() -> Outcome:
            results.store_contacts(results.own_slot(take), contacts, corrected=False)
            return Outcome(
                f"Found {counted(sum(map(len, contacts.spans)), 'contact')}", take.role_warnings()
            )

        return commit

    return Job(compute)


def mark(armature: Object, points: set[str], frames: tuple[int, int], planted: bool) -> Outcome:
    """Plants or frees some of `POINTS` from one frame to another, both included."""
    take = takes.current_take(armature)
    timing = take.timing
    first, stop = timing.samples_between(*(timing.seconds_at(frame) for frame in frames))
    start, end = first / timing.rate, stop / timing.rate
    if frames[0] > min(frames[1], timing.last) or frames[1] < timing.first or not points:
        raise UserError("Nothing to mark: choose a heel or a toe, and frames inside the take")
    contacts = take.contacts or find_contacts(take.motion, take.anatomy)
    for point in points:
        contacts = contacts.marked(POINTS.index(point), start, end, planted)
    results.store_contacts(results.own_slot(take), contacts, corrected=True)
    return Outcome(f"{'Planted' if planted else 'Freed'} frames {frames[0]} to {frames[1]}")
