"""Keeping what the animator has corrected when a take is cut again, or its timing changes."""

from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array
from . import edits
from .model import Behaviour, Segmentation

SLIVER = 1.0  # seconds; less of a new behaviour beside a kept one is only another view of its cut
NEAR = 0.25  # seconds from a sample, within which a moment counts as shown

Placed = tuple[Behaviour, float, float]  # with its start and end


def _placed(segmentation: Segmentation) -> list[Placed]:
    pairs = zip(segmentation.behaviours, segmentation.spans(), strict=True)
    return [(behaviour, *span) for behaviour, span in pairs]


def noted(before: Segmentation | None, edited: Segmentation) -> Segmentation:
    """Flags each behaviour that an edit has changed. A moved cut changes those on both sides."""
    known = set(_placed(before)) if before else set()
    flagged = (
        each[0] if each in known else replace(each[0], corrected=True) for each in _placed(edited)
    )
    return replace(edited, behaviours=tuple(flagged))


def merged(old: Segmentation, new: Segmentation, in_doubt: bool = False) -> Segmentation:
    """The corrected behaviours of `old` as they are, and `new` in the time between them.

    With `in_doubt`, those are kept too of which nobody knows whether they were corrected.
    """
    kept = [e for e in _placed(old) if (in_doubt if e[0].corrected is None else e[0].corrected)]
    if not kept:
        return new
    behaviours = [behaviour for behaviour, _, _ in kept]
    edges = [0.0, *(time for _, start, end in kept for time in (start, end)), new.duration]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if end - start >= edits.SHORTEST:
            behaviours += _filling(old, new, start, end)
    cycles = [time for behaviour in behaviours for time in behaviour.cycles]
    return edits.rebuilt(behaviours, cycles, new.duration)


def _filling(old: Segmentation, new: Segmentation, start: float, end: float) -> list[Behaviour]:
    shares = [(each, min(b, end) - max(a, start), b - a) for each, a, b in _placed(new)]
    inside = [each for each, share, whole in shares if share >= min(SLIVER, 0.5 * whole)]
    inside = inside or [max(shares, key=lambda share: share[1])[0]]
    inside = [replace(e, cycles=tuple(t for t in e.cycles if start <= t < end)) for e in inside]
    transition = old.behaviours[edits.index_at(old, start)].transition
    return [replace(inside[0], cut=start, transition=transition), *inside[1:]]


def traced_back(
    shown: Segmentation, times: Array, whole: Segmentation | None, duration: float
) -> Segmentation:
    """A result's segmentation in its source's time. What the result leaves out stays as in `whole`.

    `times` holds the source's second that each of the result's samples shows.
    """
    seconds, reached = np.linspace(0, shown.duration, len(times)), np.maximum.accumulate(times)

    def back(*moments: float) -> list[float]:
        return [float(each) for each in np.interp(moments, seconds, reached)]

    traced: list[
        tuple[float, Behaviour, float | None]
    ] = []  # with a middle, and a hidden one's end
    for each, start, end in _placed(shown):
        early, cut, late, middle = back(
            start - each.transition / 2, start, start + each.transition / 2, (start + end) / 2
        )
        moved = replace(each, cut=cut, transition=late - early, cycles=tuple(back(*each.cycles)))
        traced.append((middle, moved, None))
    middles = [middle for middle, _, _ in traced]
    for each, start, end in _placed(whole) if whole else ():
        middle = (start + end) / 2
        if np.abs(times - middle).min() > NEAR and not any(start <= m < end for m in middles):
            traced.append((middle, each, end))
    behaviours, hidden_end = [], None
    for _, each, own_end in sorted(traced, key=lambda item: item[0]):
        if whole and hidden_end is not None:
            transition = whole.behaviours[edits.index_at(whole, hidden_end)].transition
            each = replace(each, cut=hidden_end, transition=transition)
        behaviours.append(each)
        hidden_end = own_end
    cycles = [time for each in behaviours for time in each.cycles]
    outside = (t for each in (whole.behaviours if whole else ()) for t in each.cycles)
    cycles += [time for time in outside if not reached[0] <= time <= reached[-1]]
    return edits.rebuilt(behaviours, cycles, duration)
