"""Choosing how one clip leads into the next."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion, concatenate
from ..numerics.arrays import length
from ..numerics.progress import Progress
from .analysis import AnalysedClip
from .matching import Match, find_matches
from .seams import continuation, fault
from .transition import Placement, aligned, generate

UNSEEN = 1.0  # a fault up to which a join is as good as its clips
FAULT_COST = 0.05  # squared sizes of mismatch that each further unit of fault counts as
CROSSFADE_FAULT = 1.05
CROSSFADE_GAP = 0.01  # sizes between the clips' joints, beyond which a plain crossfade shows


@dataclass(frozen=True, eq=False)
class Link:
    """A join in the earlier clip's own space."""

    last: int  # of the earlier clip
    first: int  # of the later one
    length: int
    motion: Motion | None
    placement: Placement  # of the later clip
    shown_from: int  # the later clip's first sample that is clear of this join


def link(
    earlier: AnalysedClip,
    later: AnalysedClip,
    shown_from: int,
    blend: float | None,
    travellers: list[int],
    progress: Progress,
) -> Link:
    """Builds the most promising joins, and keeps the one that plays best."""
    up = earlier.anatomy.up

    def placed(first: int, last: int, placement: Placement) -> Motion:
        part = later.motion.cut(first, last + 1)
        return ground_plane.moved(part, travellers, up, placement.turn, placement.shift)

    if going_on := carrying_on(earlier, later, travellers):
        return going_on
    matches = find_matches(earlier, later, shown_from, blend)
    tried: list[tuple[float, Link]] = []
    for index, match in enumerate(matches):
        progress(index / len(matches))
        if tried and min(cost for cost, _ in tried) <= match.cost:
            break
        placement = aligned(earlier, later, match)
        (start, last), (first, end) = match.leave, match.enter
        if start == last:
            return Link(last, first, 0, None, placement, first)
        if last - start == end - first:
            out, into = earlier.motion.cut(start, last + 1), placed(first, end, placement)
            if _crossfade_serves(earlier, later, match, placement, out, into):
                tried.append((match.cost, Link(last, first, last - start, None, placement, end)))
                continue
        motion, placement = generate(earlier, later, match, placement, travellers)
        excess = max(fault(earlier, later, match, motion, placement) - UNSEEN, 0)
        made = Link(start, end, len(motion) - 1, motion, placement, end)
        tried.append((match.cost + FAULT_COST * excess, made))
    return min(tried, key=lambda entry: entry[0])[1]


def carrying_on(earlier: AnalysedClip, later: AnalysedClip, travellers: list[int]) -> Link | None:
    """The join of a later clip that simply goes on from the earlier."""
    if not (found := continuation(earlier, later)):
        return None
    (gap, placement), last, first = found, earlier.closing[1], later.opening[0]
    pose, up = later.motion.cut(first, first + 1), earlier.anatomy.up
    pose = ground_plane.moved(pose, travellers, up, placement.turn, placement.shift)
    step = concatenate([earlier.motion.cut(last, last + 1), pose])
    return Link(last, first, gap, step if gap else None, placement, first)


def crossfade(out: Motion, into: Motion) -> Motion:
    """Every channel mixed linearly, as the NLA does it."""
    share = np.linspace(0, 1, len(out))[:, None, None]
    return replace(
        out,
        rotations=rotations.normalize(out.rotations + (into.rotations - out.rotations) * share),
        translations=out.translations + (into.translations - out.translations) * share,
        scales=out.scales + (into.scales - out.scales) * share,
    )


def _crossfade_serves(
    earlier: AnalysedClip,
    later: AnalysedClip,
    match: Match,
    placement: Placement,
    out: Motion,
    into: Motion,
) -> bool:
    gap = length(forward(out).tails() - forward(into).tails()).max()
    if gap > CROSSFADE_GAP * earlier.anatomy.size:
        return False
    mixed = crossfade(
        out, replace(into, rotations=rotations.nearest(into.rotations, out.rotations))
    )
    return fault(earlier, later, match, mixed, placement) <= CROSSFADE_FAULT
