"""Laying clips end to end, so that no seam shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..feet.contacts import Contacts
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.model import Motion, concatenate
from ..numerics.progress import Progress, silent, stage
from .analysis import AnalysedClip, analyse
from .joins import Link, crossfade, link
from .transition import UNMOVED, Placement
from .travel import carried_by


@dataclass(frozen=True, eq=False)
class Clip:
    motion: Motion
    anatomy: Anatomy
    contacts: Contacts | None
    name: str
    blend: float | None = None  # seconds, for the join into this clip; None is automatic


@dataclass(frozen=True, eq=False)
class Placed:
    """A whole clip, moved on the ground. Its samples `first` to `last`, both included, show."""

    motion: Motion
    first: int
    last: int
    at: int  # the sequence's sample at which `first` shows


@dataclass(frozen=True, eq=False)
class Join:
    """From the sequence's sample `at` to `at + length`.

    A motion leads from the earlier clip's `last` to the later one's `first`, both included.
    Without one the clips overlap here and are crossfaded linearly.
    """

    at: int
    length: int
    motion: Motion | None


@dataclass(frozen=True, eq=False)
class Arrangement:
    placed: tuple[Placed, ...]
    joins: tuple[Join, ...]  # one fewer

    def played(self) -> Motion:
        """The whole sequence as one motion."""
        shown = [clip.motion.cut(clip.first, clip.last + 1) for clip in self.placed]
        parts, rest = [], shown[0]
        for join, later in zip(self.joins, shown[1:], strict=True):
            overlap = join.length if join.motion is None else 0
            leave = len(rest) - 1 - overlap
            middle = join.motion or crossfade(rest.cut(leave), later.cut(0, overlap + 1))
            parts += [rest.cut(0, leave), middle.cut(0, join.length)]
            rest = later.cut(overlap)
        return replace(concatenate([*parts, rest]), start=self.placed[0].motion.start)


def arrange(clips: Sequence[Clip], progress: Progress = silent) -> Arrangement:
    """The clips must share a skeleton and a rate. The first one stays where it is."""
    if not clips:
        raise UserError("The sequence is empty: add a clip to it")
    analysed, travellers = analysed_clips(clips, stage(progress, 0.0, 0.2))
    known: dict[tuple[AnalysedClip, AnalysedClip, int, float | None], Link] = {}
    links: list[Link] = []
    for index, clip in enumerate(clips[1:]):
        report = stage(stage(progress, 0.2, 1.0), index / len(clips), (index + 1) / len(clips))
        report(0.0)
        shown_from = links[-1].shown_from if links else 0
        key = (analysed[index], analysed[index + 1], shown_from, clip.blend)
        if key not in known:
            known[key] = link(*key, travellers, report)
        links.append(known[key])
    progress(1.0)
    return laid_out(analysed, travellers, links)


def laid_out(
    analysed: Sequence[AnalysedClip], travellers: list[int], links: Sequence[Link]
) -> Arrangement:
    up = analysed[0].anatomy.up

    def moved(motion: Motion, placement: Placement) -> Motion:
        return ground_plane.moved(motion, travellers, up, placement.turn, placement.shift)

    placed = [Placed(_signed(analysed[0].motion), 0, len(analysed[0].motion) - 1, 0)]
    joins: list[Join] = []
    placement = UNMOVED
    for clip, made in zip(analysed[1:], links, strict=True):
        earlier, overlap = placed.pop(), made.length if made.motion is None else 0
        at = earlier.at + made.last - earlier.first - overlap
        before = earlier.motion.cut(made.last - overlap)
        middle = made.motion and _signed(moved(made.motion, placement), 0, before)
        placement = placement.after(made.placement, up)
        later = moved(clip.motion, placement)
        later = _signed(later, made.first, middle.cut(made.length) if middle else before)
        placed.append(replace(earlier, last=made.last))
        placed.append(Placed(later, made.first, len(later) - 1, at + made.length - overlap))
        joins.append(Join(at, made.length, middle))
    return Arrangement(tuple(placed), tuple(joins))


def _require_alike(first: Clip, other: Clip) -> None:
    ours, theirs = first.motion.skeleton, other.motion.skeleton
    if not (
        ours.parents == theirs.parents
        and np.allclose(ours.rest_offsets, theirs.rest_offsets, rtol=1e-3, atol=1e-6)
        and np.isclose(first.motion.rate, other.motion.rate, rtol=1e-4)
    ):
        raise UserError(
            f'The clip "{other.name}" has another skeleton or rate than "{first.name}": retarget it'
        )


def _signed(motion: Motion, sample: int = 0, like: Motion | None = None) -> Motion:
    """With quaternions that never flip, and at `sample` have the signs of the start of `like`."""
    quats = rotations.continuous(motion.rotations)
    if like is not None:
        quats *= np.where((quats[sample] * like.rotations[0]).sum(axis=1) < 0, -1, 1)[:, None]
    return replace(motion, rotations=quats)


def analysed_clips(
    clips: Sequence[Clip], progress: Progress
) -> tuple[list[AnalysedClip], list[int]]:
    """One for each clip, all with their travel on one bone; and the bones that place them."""
    for clip in clips[1:]:
        _require_alike(clips[0], clip)
    anatomy, stage_motion = clips[0].anatomy, clips[0].motion
    carriers = {clip.motion: ground_plane.carrier(clip.motion, anatomy) for clip in clips}
    bone = min(carriers.values())
    above = anatomy.skeleton.chain(bone)[:-1]
    made: dict[tuple[Motion, Contacts | None], AnalysedClip] = {}
    for index, clip in enumerate(clips):
        progress(index / len(clips))
        motion = clip.motion
        if (motion, clip.contacts) in made:
            continue
        own = replace(anatomy, floor=clip.anatomy.floor)
        elsewhere = not all(
            np.allclose(mine[0, above], staged[0, above])
            for mine, staged in (
                (motion.rotations, stage_motion.rotations),
                (motion.translations, stage_motion.translations),
            )
        )
        if carriers[motion] != bone or elsewhere:
            motion = carried_by(motion, own, bone, stage_motion)
        like = next(iter(made.values()), None)
        made[clip.motion, clip.contacts] = analyse(clip.name, motion, own, clip.contacts, like)
    travellers = {
        b for t in made.values() for b in ground_plane.travellers(t.motion, anatomy, bone)
    }
    return [made[clip.motion, clip.contacts] for clip in clips], sorted(travellers)
