"""What is known about a take, carried over to a result with other timing.

`times` holds the second of the take that each sample of the result shows. It may leap back, where
a cycle is played again.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..feet.contacts import Contacts
from ..motion.model import Motion
from ..motion.resampling import passings
from ..numerics.arrays import Array
from ..segmentation import edits
from ..segmentation.model import Segmentation
from ..smoothing.repairs import Repair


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
