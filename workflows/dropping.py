"""Taking one behaviour out of a take."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..algorithms.blending.sequence import arrange
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress
from ..algorithms.segmentation import edits
from ..algorithms.segmentation.model import Segmentation
from ..scene import records, takes, writing
from . import clips, results, segments
from .contacts import contacts_of
from .job import Commit, Job, Outcome
from .sequences import Entry, clip_of


def drop_segment(armature: Object, index: int) -> Job[Outcome]:
    """The take without one behaviour. One from the middle leaves a join like a sequence's."""
    slot, segmentation = segments.segmented(armature)
    segments.check_index(segmentation, index)
    if len(segmentation.behaviours) == 1:
        raise UserError("This is the take's only behaviour: split it first, or use Trim")
    take, (start, end) = takes.read_take(armature, slot), segmentation.spans()[index]
    if index in (0, len(segmentation.behaviours) - 1):
        kept = (0, start) if index else (end, segmentation.duration)
        frames = (take.timing.frame_at(kept[0]), take.timing.frame_at(kept[1]))
        return Job(lambda _: lambda: clips.trim(armature, frames))
    rate = take.timing.rate

    def compute(progress: Progress) -> Commit[Outcome]:
        contacts = contacts_of(take)
        parts = [
            clip_of(take, contacts, Entry(take.name, trim=t), rate)
            for t in ((0, start), (end, np.inf))
        ]
        arrangement = arrange([clip for clip, _ in parts], progress)
        motion, later, join = arrangement.played(), arrangement.placed[1], arrangement.joins[0]
        removed = parts[1][1] + (later.first - later.at) / rate
        seam = (join.at + join.length / 2) / rate
        times = np.arange(len(motion)) / rate
        times[times > seam] += removed
        curves = writing.all_curves(take.rig, motion, take.curves)

        def commit() -> Outcome:
            timing = replace(take.timing, count=len(motion))
            result = writing.derive_retimed(take, f"{take.name} trimmed", curves, timing, times)
            left = _closed_up(segmentation, index, removed, seam, join.length / rate)
            records.SEGMENTATION.set(result, replace(left, duration=motion.duration))
            label = segmentation.behaviours[index].label
            return Outcome(f'Dropped "{label}"', results.adopt(take, result, timing))

        return commit

    return Job(compute)


def _closed_up(
    whole: Segmentation, index: int, removed: float, seam: float, blend: float
) -> Segmentation:
    earlier, later = whole.behaviours[:index], whole.behaviours[index + 1 :]
    moved = [replace(each, cut=each.cut - removed) for each in later]
    moved[0] = replace(moved[0], cut=seam, transition=blend)
    cycles = [t for each in earlier for t in each.cycles if t < seam]
    cycles += [t - removed for each in later for t in each.cycles if t - removed > seam]
    return edits.rebuilt([*earlier, *moved], cycles, whole.duration - removed)
