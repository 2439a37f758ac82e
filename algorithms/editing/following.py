"""What is known about a take, carried over to a result with other timing.

`times` holds the second of the take that each sample of the result shows. It may leap back, where
a cycle is played again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.anatomy import Anatomy
from ..feet.contacts import Contacts, find_contacts
from ..motion.model import Motion
from ..motion.resampling import passings
from ..numerics.arrays import Array
from ..segmentation import corrections, edits
from ..segmentation.model import Segmentation
from ..smoothing.repairs import Repair
from .mirror import mirrored_contacts


def retimed_contacts(contacts: Contacts, source: Motion, times: Array, rate: float) -> Contacts:
    samples = np.clip(np.rint(times * source.rate).astype(int), 0, len(source) - 1)
    return Contacts.from_mask(contacts.mask(source)[samples], rate)


def retimed_segmentation(segmentation: Segmentation, times: Array, rate: float) -> Segmentation:
    reached, seconds = np.maximum.accumulate(times), np.arange(len(times)) / rate
    behaviours, cycles = [], []
    for each, length in zip(segmentation.behaviours, segmentation.transitions(), strict=True):
        start, cut, end = np.interp(each.cut + length * np.array([-0.5, 0, 0.5]), reached, seconds)
        behaviours.append(replace(each, cut=float(cut), transition=float(end - start)))
        cycles += [at / rate for time in each.cycles for at in passings(times, time).tolist()]
    return edits.rebuilt(behaviours, cycles, float(seconds[-1]))


def retimed_repairs(repairs: Sequence[Repair], times: Array, rate: float) -> tuple[Repair, ...]:
    ends = ((each, passings(times, each.start), passings(times, each.end)) for each in repairs)
    return tuple(
        replace(each, start=float(starts[0] / rate), end=float(max(stops[0], starts[0]) / rate))
        for each, starts, stops in ends
        if len(starts) and len(stops)
    )


@dataclass(frozen=True)
class Marks:
    """All that is known about a take besides its poses."""

    segmentation: Segmentation | None = None
    analysis: str | None = None  # the cache key of what it was cut from
    contacts: Contacts | None = None
    contacts_corrected: bool = False  # by the animator
    repairs: tuple[Repair, ...] | None = None

    def following(self, source: Motion, times: Array, rate: float) -> "Marks":
        return Marks(
            self.segmentation and retimed_segmentation(self.segmentation, times, rate),
            None,
            self.contacts and retimed_contacts(self.contacts, source, times, rate),
            self.contacts_corrected,
            self.repairs and retimed_repairs(self.repairs, times, rate),
        )

    def mirrored(self) -> "Marks":
        """The repairs go, since they name the bones of the other side."""
        contacts = self.contacts and mirrored_contacts(self.contacts)
        return replace(self, contacts=contacts, repairs=None)


@dataclass(frozen=True)
class Traced:
    """The marks on a chain of results, traced back to the take at its start.

    From there they follow any other timing, and are there again where more of the take is shown.
    """

    duration: float
    segmentation: Segmentation | None = None
    contacts: Contacts | None = None  # only if the animator has corrected them
    known: tuple[float, float] = (0.0, 0.0)  # the seconds between which they are

    def updated(self, marks: Marks, times: Array, rate: float, mirrored: bool) -> "Traced":
        """With the marks of a result."""
        traced = self
        if marks.segmentation:
            cuts = corrections.traced_back(
                marks.segmentation, times, self.segmentation, self.duration
            )
            traced = replace(traced, segmentation=cuts)
        if marks.contacts and marks.contacts_corrected:
            reached, seconds = np.maximum.accumulate(times), np.arange(len(times)) / rate
            contacts = _moved(marks.contacts, seconds, reached, mirrored)
            first, last = float(reached[0]), float(reached[-1])
            if self.contacts:
                contacts = _inserted(self.contacts, contacts, first, last)
                first, last = min(first, self.known[0]), max(last, self.known[1])
            traced = replace(traced, contacts=contacts, known=(first, last))
        return traced

    def onto(
        self, marks: Marks, motion: Motion, anatomy: Anatomy, times: Array, mirrored: bool
    ) -> Marks:
        """The marks of a take in the chain, with these in place of its own."""
        if self.segmentation:
            marks = replace(
                marks, segmentation=retimed_segmentation(self.segmentation, times, motion.rate)
            )
        if self.contacts and anatomy.legs:
            reached, seconds = np.maximum.accumulate(times), np.arange(len(times)) / motion.rate
            contacts = _moved(self.contacts, reached, seconds, mirrored)
            first, last = np.interp(self.known, reached, seconds).tolist()
            if first > 0 or last < motion.duration - 1e-6:
                around = marks.contacts or find_contacts(motion, anatomy)
                contacts = _inserted(around, contacts, first, last)
            marks = replace(marks, contacts=contacts, contacts_corrected=True)
        return marks


def _moved(contacts: Contacts, old: Array, new: Array, mirrored: bool) -> Contacts:
    """From one clock to another, given the same moments on both."""
    moved = (np.interp(np.reshape(spans, (-1, 2)), old, new).tolist() for spans in contacts.spans)
    contacts = Contacts(tuple(tuple((a, b) for a, b in spans if b > a) for spans in moved))
    return mirrored_contacts(contacts) if mirrored else contacts


def _inserted(around: Contacts, inner: Contacts, first: float, last: float) -> Contacts:
    for point, spans in enumerate(inner.spans):
        around = around.marked(point, first, last, planted=False)
        for start, end in spans:
            around = around.marked(point, start, end, planted=True)
    return around
