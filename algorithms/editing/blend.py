"""Mixing clips by weight, after aligning them in time and on the ground."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blending.analysis import SCRAP
from ..blending.sequence import Clip
from ..body import ground_plane
from ..body.cycles import closed, is_loop
from ..motion.errors import UserError
from ..motion.limits import check_take
from ..motion.model import Motion
from ..motion.resampling import interpolate, sample
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from .alignment import DOUBTFUL_LIKENESS, Alignment, align, evenly, looped
from .retime import positions_at_speed, retime
from .settings import WarpSettings
from .strides import Stage, Strides, mixed, replanted, spliced, summed, walked

MOST_WEIGHT = 3.0  # either way, of weights that sum to 1; poses break up long before it
MOST_ROUNDS = 4  # of the first loop, within which the other loops must come round too
ALONE = 1e-6  # a weight this close to 1, with the others as close to 0, mixes nothing
SLOWEST = 1e-3  # samples of a clip for each of the first clip's


@dataclass(frozen=True, eq=False)
class Course:
    """When and where a mix is, for each of its samples. It is cheap beside the poses."""

    weights: Array  # (clips, frames)
    phases: Array  # (frames,): the fractional sample of the first clip
    positions: Array  # (clips, frames): the same for each clip
    path: Array  # (frames,) complex
    heading: Array


@dataclass(frozen=True, eq=False)
class Blended:
    motion: Motion
    planted: Array  # (frames, 4)
    times: Array  # the second of the first clip that each sample shows
    is_loop: bool


@dataclass(frozen=True, eq=False)
class Family:
    """Clips that are aligned with the first, which gives the number of steps and the place."""

    stage: Stage
    members: tuple[Strides, ...]
    positions: Array  # (clips, phases): each clip's fractional sample at each phase
    times: Array  # (phases,): seconds of the first clip as it was given
    is_cyclic: bool
    is_spliced: bool
    shortened: tuple[str, ...]  # the clips of which a part beyond a hard cut is left out
    unlike: tuple[str, ...]  # those that do not align well with the first

    @property
    def rate(self) -> float:
        return self.members[0].poses.rate

    def steady(self, weights: Array) -> Course:
        """Once through, with the same weights (clips,) all the way."""
        arrivals = summed(np.exp(_checked(weights) @ self._log_paces()))
        check_take(arrivals[-1], len(self.stage.first.skeleton), "The blend")
        moments = np.linspace(0, arrivals[-1], max(round(arrivals[-1]), 1) + 1)
        phases = np.interp(moments, arrivals, np.arange(len(arrivals)))
        return self._course(np.repeat(weights[:, None], len(phases), axis=1), phases)

    def varying(self, weights: Array) -> Course:
        """With weights (clips, frames) for each sample. Unless they loop, clips may end sooner."""
        check_take(weights.shape[1], len(self.stage.first.skeleton), "The blend")
        paces = self._log_paces().T
        phases, phase = [0.0], 0.0
        for now in _checked(weights).T[:-1]:
            left = 1.0  # of this sample's time
            while (cost := np.exp(now @ paces[int(phase) % len(paces)])) * (1 - phase % 1) < left:
                left, phase = left - cost * (1 - phase % 1), int(phase) + 1.0
            phase += left / cost
            if phase > len(paces) + ALONE and not self.is_cyclic and len(phases) > 1:
                break
            phases.append(phase)
        return self._course(weights[:, : len(phases)], np.array(phases))

    def _log_paces(self) -> Array:
        """Paces are mixed by their logarithms, so that no weight can make time run backwards."""
        return np.log(np.maximum(np.diff(self.positions, axis=1), SLOWEST))

    def _course(self, weights: Array, phases: Array) -> Course:
        period = self.positions.shape[1] - 1
        rounds = np.maximum(np.ceil(phases / period - ALONE) - 1, 0) * self.is_cyclic
        phases = phases - rounds * period
        positions = interpolate(self.positions.T, phases).T
        shares = (weights[:, 1:] + weights[:, :-1]) / 2

        def mix(totals: list[Array]) -> Array:
            """The steps are mixed, not the places."""
            steps = [
                np.diff(interpolate(total, now) + rounds * np.diff(interpolate(total, ends)))
                for total, now, ends in zip(
                    totals, positions, self.positions[:, [0, -1]], strict=True
                )
            ]
            return summed((shares * steps).sum(axis=0))

        first, start = self.members[0], self.positions[0, :1]
        heading = interpolate(first.heading, start) + mix([m.heading for m in self.members])
        if self.is_cyclic:
            sways = self._opening_sways()
            heading = heading + weights[:, 0] @ sways - sways[0]
        path = walked(mix([m.way for m in self.members]), heading, first.origin)
        return Course(weights, phases, positions, path, heading)

    def _opening_sways(self) -> Array:
        """How far each loop starts turned from its usual heading."""
        sways = []
        for member, (start, end) in zip(self.members, self.positions[:, [0, -1]], strict=True):
            heading = interpolate(member.heading, np.linspace(start, end, self.positions.shape[1]))
            sways.append((heading[0] + heading[-1]) / 2 - heading.mean())
        return np.array(sways)

    def poses(self, course: Course, at: slice = slice(None)) -> Motion:
        """Some samples of the mix, with the travel on the hips and the feet as they come."""
        parts = []
        for member, positions in zip(self.members, course.positions[:, at], strict=True):
            first = max(int(positions.min()) - 1, 0)
            parts.append(
                sample(member.poses.cut(first, int(positions.max()) + 3), positions - first)
            )
        motion = mixed(parts, course.weights[:, at])
        motion = self.stage.placed(motion, course.path[at], course.heading[at])
        return replace(motion, start=self.stage.first.start)

    def pose(self, course: Course, at: float, as_loop: bool) -> Motion:
        """The same for one fractional sample. Past its ends, a loop goes on and others hold."""
        last = len(course.phases) - 1
        rounds, at = divmod(at, last) if as_loop else (0, min(max(at, 0), last))
        course = replace(course, path=course.path + rounds * (course.path[-1] - course.path[0]))
        return sample(self.poses(course, slice(int(at), int(at) + 2)), np.array([at % 1]))

    def perform(self, course: Course, as_loop: bool, progress: Progress = silent) -> Blended:
        """The whole mix, with its feet planted. `as_loop` is for a steady course of loops."""
        motion = self.poses(course)
        progress(0.3)
        if as_loop:
            motion = closed(motion, self.stage.travellers)
        votes = [
            m.planted[np.rint(at).astype(int)]
            for m, at in zip(self.members, course.positions, strict=True)
        ]
        shares = np.maximum(course.weights, 0)
        planted = np.einsum("cf,cfp->fp", shares / shares.sum(axis=0), votes) > 0.5 - ALONE
        is_one_clip = (
            np.abs(course.weights - np.rint(course.weights[:, :1]).clip(0, 1)).max() < ALONE
        )
        if all(m.grips for m in self.members) and (self.is_spliced or not is_one_clip):
            motion = replanted(motion, self.stage.anatomy, planted)
        progress(0.8)
        times = self.times[0] + course.phases / self.rate
        if self.is_cyclic:
            times = np.interp(course.phases, np.arange(len(self.times)), self.times)
        return Blended(self.stage.carried(motion), planted, times, as_loop)


def _checked(weights: Array) -> Array:
    if not np.abs(weights).max() <= MOST_WEIGHT:
        raise UserError(
            f"A clip would count {np.abs(weights).max():.3g} times over, and poses break up beyond "
            f"{MOST_WEIGHT:g}: stay closer to the clips"
        )
    return weights


def normalised(weights: Sequence[float]) -> Array:
    """Weights that sum to 1."""
    values = np.array(weights, float)
    if not np.isfinite(values).all():
        raise UserError("A weight is not a number: give each clip a weight such as 0.5")
    if abs(values.sum()) <= ALONE * np.abs(values).sum():
        raise UserError("The weights sum to zero: raise one of them")
    return _checked(values / values.sum())


def gather(clips: Sequence[Clip], warp: bool = True, progress: Progress = silent) -> Family:
    """The costly step. Without `warp`, the clips are only stretched evenly to one length."""
    rate = max(clip.motion.rate for clip in clips)
    pieces = [_longest_piece(clip, rate) for clip in clips]
    first, *others = pieces
    loops = all(is_loop(clip.motion, clip.anatomy) for clip in pieces)
    lead, alignments = first, _aligned(others, first, warp, stage(progress, 0, 0.7))
    is_cyclic = loops and all(each.is_cyclic for each in alignments)
    for rounds in range(2, MOST_ROUNDS + 1) if loops and not is_cyclic else ():
        longer = looped(first, rounds)
        tried = _aligned(others, longer, warp, lambda _: progress(0.7))
        if is_cyclic := all(each.is_cyclic for each in tried):
            lead, alignments = longer, tried
            break
    place, phases = Stage.of(lead), np.arange(len(lead.motion))
    members = [Strides.of(looped(lead, 3) if is_cyclic else lead, place)]
    for done, each in enumerate(alignments):
        progress(0.7 + 0.3 * done / len(alignments))
        members.append(spliced(Strides.of(each.clip, place), each.samples))
    seconds = (phases % (len(first.motion) - 1) if lead is not first else phases) / rate
    return Family(
        place,
        tuple(members),
        np.array(
            [phases + is_cyclic * phases[-1], *(each.positions for each in alignments)], float
        ),
        first.motion.start - clips[0].motion.start + seconds,
        is_cyclic,
        is_spliced=any(len(each.leaps) for each in alignments),
        unlike=tuple(each.clip.name for each in alignments if each.likeness < DOUBTFUL_LIKENESS),
        shortened=tuple(
            clip.name
            for clip, piece in zip(clips, pieces, strict=True)
            if clip.motion.duration - piece.motion.duration > SCRAP
        ),
    )


def _aligned(clips: list[Clip], first: Clip, warp: bool, progress: Progress) -> list[Alignment]:
    alignments = []
    for done, clip in enumerate(clips):
        report = stage(progress, done / len(clips), (done + 1) / len(clips))
        try:
            found = align(clip, first, WarpSettings(), report) if warp else evenly(clip, first, 1.0)
        except UserError:  # the mix may still be of use, so it is made, with a warning
            found = evenly(clip, first, 0.0)
        alignments.append(found)
    return alignments


def _longest_piece(clip: Clip, rate: float) -> Clip:
    first, stop = max(
        ground_plane.pieces(clip.motion, clip.anatomy), key=lambda ends: ends[1] - ends[0]
    )
    motion, start = clip.motion.cut(first, stop), first / clip.motion.rate
    contacts = clip.contacts and clip.contacts.cut(start, start + motion.duration)
    if motion.rate != rate:
        positions = positions_at_speed(motion, 1.0, rate, is_loop(motion, clip.anatomy))
        motion = retime(motion, clip.anatomy, positions, rate)
    return replace(clip, motion=motion, contacts=contacts)


def blend(family: Family, weights: Array, progress: Progress = silent) -> Blended:
    """`weights` (clips,) sum to 1. Loops give a loop."""
    return family.perform(family.steady(weights), family.is_cyclic, progress)
