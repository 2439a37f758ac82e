"""Laying the clips of several performers end to end, with the same joins and in the same places."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blending.analysis import AnalysedClip
from ..blending.joins import Link, carrying_on
from ..blending.matching import find_matches
from ..blending.sequence import Arrangement, Clip, analysed_clips, arrange, laid_out
from ..blending.transition import UNMOVED, aligned, generate
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..feet.contacts import find_contacts
from ..feet.restepping import restepped
from ..motion.errors import UserError
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, ease, length
from ..numerics.progress import Progress, silent, stage

BLEND = 0.5  # seconds; several bodies seldom match as well as one does
SAME_TURN = np.radians(0.5)
PACE = 0.3  # sizes a second at which a performer makes up the way to the next clip's place


@dataclass(frozen=True, eq=False)
class Staged:
    arrangements: list[Arrangement]
    detours: Array  # (performers, joins): how far each has to go to its place in the next clip


def arrange_together(casts: Sequence[Sequence[Clip]], progress: Progress = silent) -> Staged:
    """For each performer its clips. The first performer's poses decide where the joins are."""
    if len(casts) == 1:
        return Staged([arrange(casts[0], progress)], np.zeros((1, len(casts[0]) - 1)))
    for alike in zip(*casts, strict=True):
        if len({len(clip.motion) for clip in alike}) > 1:
            raise UserError(
                f'The performers\' takes of "{alike[0].name}" differ in length: trim them alike'
            )
    parts = [analysed_clips(clips, stage(progress, 0, 0.3)) for clips in casts]
    links: list[list[Link]] = []
    for index, clip in enumerate(casts[0][1:]):
        progress(0.3 + 0.5 * index / len(casts[0]))
        pairs = [(clips[index], clips[index + 1], travellers) for clips, travellers in parts]
        shown_from = links[-1][0].shown_from if links else 0
        links.append(_carrying_on(pairs) or _blended(pairs, shown_from, clip.blend))
    arrangements, places = [], []
    for number, (clips, travellers) in enumerate(parts):
        own, up, placements = [each[number] for each in links], clips[0].anatomy.up, [UNMOVED]
        for link in own:
            placements.append(placements[-1].after(link.placement, up))
        arrangements.append(laid_out(clips, travellers, own))
        places.append([each.shift - (each.shift @ up) * up for each in placements])
    shifts = np.mean(places, axis=0) - places
    anatomies = (clips[0].anatomy for clips in casts)
    gathered = [_gathered(*each) for each in zip(arrangements, anatomies, shifts, strict=True)]
    return Staged(gathered, length(np.diff(shifts, axis=1)))


Pairs = Sequence[tuple[AnalysedClip, AnalysedClip, list[int]]]  # with the bones that place them


def _carrying_on(pairs: Pairs) -> list[Link] | None:
    """If everyone's later clip simply goes on from the earlier."""
    links = [link for pair in pairs if (link := carrying_on(*pair))]
    if len(links) < len(pairs):
        return None
    turns = [link.placement.turn for link in links]
    are_alike = len({(link.last, link.first, link.length) for link in links}) == 1
    return links if are_alike and np.ptp(turns) < SAME_TURN else None


def _blended(pairs: Pairs, shown_from: int, blend: float | None) -> list[Link]:
    earlier, later, _ = pairs[0]
    longest = min(clip.motion.duration for clip in (earlier, later)) / 4
    seconds = min(BLEND, longest) if blend is None else blend
    match, links = find_matches(earlier, later, shown_from, seconds)[0], []
    (start, last), end = match.leave, match.enter[1]
    for earlier, later, travellers in pairs:
        motion, placement = None, aligned(earlier, later, match)
        if start < last:
            motion, placement = generate(earlier, later, match, placement, travellers)
        links.append(Link(start, end, len(motion) - 1 if motion else 0, motion, placement, end))
    return links


def _gathered(arrangement: Arrangement, anatomy: Anatomy, shifts: Array) -> Arrangement:
    """With each clip moved by its shift, and the way there made up in the steps around a join."""
    if length(shifts).max() < 1e-3 * anatomy.size:
        return arrangement
    played = arrangement.played()
    samples, path = np.arange(len(played)), np.zeros((len(played), 3))
    for join, way in zip(arrangement.joins, np.diff(shifts, axis=0), strict=True):
        middle, needed = (
            join.at + join.length / 2,
            float(length(way)) / anatomy.size / PACE * played.rate,
        )
        span = max(min(needed, 2 * middle, 2 * (len(played) - middle)), join.length, 1)
        path += ease((samples - middle) / span + 0.5)[:, None] * way
    if anatomy.legs:
        played = restepped(played, anatomy, path, find_contacts(played, anatomy).stances(played))
    else:
        played = ground_plane.carried(played, anatomy, path)

    def hidden(motion: Motion, first: int, stop: int | None, at: int) -> Motion:
        return ground_plane.carried(motion, anatomy, path[at]).cut(first, stop)

    placed = []
    for clip in arrangement.placed:
        end = clip.at + clip.last - clip.first
        before = hidden(clip.motion, 0, clip.first, clip.at)
        after = hidden(clip.motion, clip.last + 1, None, end)
        placed.append(
            replace(clip, motion=concatenate([before, played.cut(clip.at, end + 1), after]))
        )
    joins = (
        replace(join, motion=join.motion and played.cut(join.at, join.at + join.length + 1))
        for join in arrangement.joins
    )
    return Arrangement(tuple(placed), tuple(joins))
