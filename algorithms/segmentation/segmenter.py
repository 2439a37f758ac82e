"""The cheap half of segmenting, which a slider may call."""

from dataclasses import replace
from itertools import pairwise

from ..numerics.progress import Progress, silent, stage
from . import cycles, neighbours, paper, transitions
from .analysis import Analysis, Graph
from .descriptors import RATE, SHORTEST_PIECE, Descriptors
from .links import CELL_RATE
from .model import Behaviour, Segmentation
from .names import label_kinds
from .recognised import with_actions_apart, with_whole_dances
from .runs import Run, find_runs, without_passages
from .settings import Method, SegmentSettings

DEFAULTS = SegmentSettings()
LEAST_LEFT = 1.0  # seconds of a behaviour, that moving its cuts to their transitions must leave
CLEARANCE = 0.5  # seconds after another cut, which a transition's measure keeps away from


def segment(
    analysis: Analysis, settings: SegmentSettings = DEFAULTS, progress: Progress = silent
) -> Segmentation:
    """Neighbouring behaviours have different labels, unless a hard cut parts them."""
    descriptors, likeness = analysis.descriptors, analysis.likeness
    hard_cuts = _hard_cuts(analysis, max(settings.shortest, SHORTEST_PIECE))
    # A part of a cell at the end is left out, so that it cannot count towards a length.
    fences = [0, *hard_cuts, max(int(analysis.duration * CELL_RATE), 1)]
    search = stage(progress, 0, 0.6)
    if isinstance(likeness, Graph):
        kinds = neighbours.kinds_by_cell(likeness.features, likeness.band, fences, settings, search)
    else:
        kinds = paper.kinds_by_cell(descriptors, likeness.cells, fences, settings, search)

    runs = find_runs(kinds, hard_cuts, analysis.duration)
    if analysis.method is Method.NEIGHBOURS and not settings.behaviours:
        runs = without_passages(descriptors, runs, settings.detail)
    if analysis.actions is not None and not settings.behaviours:
        if settings.detail >= 0:
            runs = with_actions_apart(descriptors, analysis.actions, runs, settings.shortest)
        runs = with_whole_dances(descriptors, analysis.actions, runs, settings.detail)
    behaviours = _timed(descriptors, runs, settings.shortest, stage(progress, 0.6, 0.75))
    result = Segmentation(behaviours, analysis.duration)

    cores = [descriptors.span(s.start, s.end) for s in result.segments() if s.kind == "behaviour"]
    labels = label_kinds(
        descriptors,
        cores,
        [run.kind for run in runs],
        analysis.actions,
        stage(progress, 0.75, 0.85),
    )
    finished = []
    for behaviour, label, span in zip(behaviours, labels, result.spans(), strict=True):
        finished.append(replace(behaviour, label=label, cycles=find_cycles(analysis, *span)))
        progress(0.85 + 0.15 * len(finished) / len(behaviours))
    return replace(result, behaviours=tuple(finished))


def find_cycles(analysis: Analysis, start: float, end: float) -> tuple[float, ...]:
    """The cuts between repetitions from `start` to `end`, in seconds; none if nothing repeats."""
    span = analysis.descriptors.span(start, end)
    find = paper.cycle_cuts if analysis.method is Method.PAPER else cycles.cycle_cuts
    return tuple(((span.start + find(analysis.descriptors, span)) / RATE).tolist())


def _hard_cuts(analysis: Analysis, shortest: float) -> dict[int, float]:
    """The times, by cell, of the hard cuts that leave enough on both sides."""
    kept = [0.0]
    for cut in analysis.descriptors.hard_cuts:
        if min(cut - kept[-1], analysis.duration - cut) >= shortest:
            kept.append(cut)
    return {round(cut * CELL_RATE): cut for cut in kept[1:]}


def _timed(
    descriptors: Descriptors, runs: list[Run], shortest: float, progress: Progress
) -> tuple[Behaviour, ...]:
    """Behaviours with their cuts and transitions, and nothing else yet."""
    behaviours = [Behaviour("", 0.0)]
    for before, run in pairwise(runs):
        cut, length = run.start, run.transition
        if length is None:
            slack = max(min(before.length, run.length) - max(shortest, LEAST_LEFT), 0) / 2
            start = before.start + min(CLEARANCE, before.length / 3) * (before is not runs[0])
            end = run.end - min(CLEARANCE, run.length / 3) * (run is not runs[-1])
            cut, length = transitions.measure(descriptors, start, cut, end, slack)
        behaviours.append(Behaviour("", cut, length))
        progress(len(behaviours) / len(runs))
    return tuple(behaviours)
