"""Finding and correcting the current take's foot contacts."""

from bpy.types import Object

from ..algorithms.feet.contacts import POINTS, Contacts, find_contacts
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress
from ..scene import records, takes
from ..scene.takes import Take
from . import results
from .job import Commit, Job, Outcome, counted


def contacts_of(take: Take) -> Contacts | None:
    """The stored contacts, else those found now. None for a rig without legs."""
    if take.contacts or not take.anatomy.legs:
        return take.contacts
    return find_contacts(take.motion, take.anatomy)


def find(armature: Object) -> Job[Outcome]:
    take = takes.current_take(armature)

    def compute(progress: Progress) -> Commit[Outcome]:
        contacts = find_contacts(take.motion, take.anatomy)

        def commit() -> Outcome:
            records.CONTACTS.set(results.own_slot(take), contacts)
            return Outcome(f"Found {counted(sum(map(len, contacts.spans)), 'contact')}")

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
    records.CONTACTS.set(results.own_slot(take), contacts)
    return Outcome(f"{'Planted' if planted else 'Freed'} frames {frames[0]} to {frames[1]}")
