"""Segmentation after smoothing, against the reference labels, joined takes and a peer."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import bvh
import numpy as np
import segmentation as scorer
from smoothing import damage

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.motion.model import Motion, concatenate
from ..algorithms.segmentation import kinds, neighbours
from ..algorithms.segmentation.analysis import Analysis, analyse
from ..algorithms.segmentation.model import Behaviour, Segmentation
from ..algorithms.segmentation.segmenter import find_cycles, segment
from ..algorithms.segmentation.settings import Method
from ..algorithms.smoothing.smoother import smooth
from . import segmentation_peer as peer
from .common import load, print_table
from .segmentation_joins import Truth, joined_sets, labelled_takes, read
from .segmentation_picture import draw_cuts

SEEDS = range(100, 116)  # the defaults were chosen on seeds below 24
GRID = list(product((1.3, 1.6, 2.0), (0.5, 0.63, 0.8), (0.1, 0.2, 0.3)))
FIGURES = ("accuracy", "ari", "boundaries", "cycles")
SINGLE_WALKS = (*range(11, 33), 47, 58)


@dataclass(frozen=True)
class Case:
    ours: Analysis
    named: Analysis
    paper: Analysis
    truth: Truth


def run(captures: Path) -> None:
    labels = labelled_takes(captures)
    takes = [_case(load(captures / f"takes/{name}.bvh"), truth) for name, truth in labels.items()]
    peer_scores = [
        [_score(peer.segment(case.ours, *pair), case.truth) for case in takes] for pair in peer.GRID
    ]
    peer_settings = peer.GRID[int(np.argmax([_merit(scores) for scores in peer_scores]))]
    methods: dict[str, Callable[[Case], Segmentation]] = {
        "Neighbours": lambda case: segment(case.ours),
        "With names": lambda case: segment(case.named),
        "Paper": lambda case: segment(case.paper),
        "ruptures": lambda case: peer.segment(case.ours, *peer_settings),
    }
    rows = {name: _scores(takes, method) for name, method in methods.items()}
    each = zip(labels, rows["Neighbours"], strict=True)
    print_table("Each take", ["Take", *FIGURES], [[n, *_figures([score])] for n, score in each])
    rows["Neighbours, leave one take out"] = _left_out([_tuned(takes, *point) for point in GRID])
    rows["ruptures, leave one take out"] = _left_out(peer_scores)
    rows["Neighbours, true segments"] = _scores(takes, lambda c: _true_segments(c.ours, c.truth))
    rows["Paper, true segments"] = _scores(takes, lambda c: _true_segments(c.paper, c.truth))
    rows["Plain peaks, true segments"] = _scores(
        takes, lambda c: _true_segments(c.ours, c.truth, peer.plain_peaks)
    )
    print_table(
        "The nine takes", ["Method", *FIGURES], [[n, *_figures(s)] for n, s in rows.items()]
    )
    _joined(captures, methods)
    _robustness(captures)
    _single_behaviours(captures)
    _cost(captures)


def _joined(captures: Path, methods: dict[str, Callable[[Case], Segmentation]]) -> None:
    sets = {
        name: [_case(_as_motion(take), truth) for take, truth in joins]
        for name, joins in joined_sets(captures, SEEDS).items()
    }
    sets["all"] = [case for cases in sets.values() for case in cases]
    rows = []
    for name, cases in sets.items():
        figures = [scorer.summary(_scores(cases, method)) for method in methods.values()]
        lengths = np.array([pair for case in cases for pair in _transition_lengths(case)])
        rows.append(
            [
                name,
                float(np.mean([case.ours.duration / len(case.truth) for case in cases])),
                *(f"{row['accuracy']:.3f} / {row['boundaries']:.3f}" for row in figures),
                float(np.corrcoef(lengths.T)[0, 1]),
                float(np.abs(np.diff(lengths)).mean()),
            ]
        )
    header = ["Family", "Mean behaviour, s", *methods, "Transitions: r", "Mean error, s"]
    print_table("Joined takes: accuracy / boundaries", header, rows)


def _transition_lengths(case: Case) -> list[tuple[float, float]]:
    """Reported and true, for each blend that has a cut."""
    result = segment(case.ours)
    cuts = np.array([behaviour.cut for behaviour in result.behaviours])
    pairs = []
    for row in case.truth[:-1]:
        nearest, (early, late) = int(np.abs(cuts - row["end"]).argmin()), row["band"]
        if (
            nearest
            and early - scorer.BOUNDARY_SLACK <= cuts[nearest] <= late + scorer.BOUNDARY_SLACK
        ):
            pairs.append((result.transitions()[nearest], late - early))
    return pairs


def _robustness(captures: Path) -> None:
    def mirrored(take: Any) -> Motion:
        flip = np.array([-1, 1, 1])
        tips = {joint: tip * flip for joint, tip in take.tips.items()}
        flipped = replace(take, offsets=take.offsets * flip, root=take.root * flip, tips=tips)
        return _as_motion(replace(flipped, quats=take.quats * [1, -1, -1, 1]))

    def in_centimetres(take: Any) -> Motion:
        motion = _as_motion(take)
        skeleton = replace(motion.skeleton, placement=np.diag([100.0, 100, 100, 1]))
        return replace(motion, skeleton=skeleton)

    def noisy(take: Any) -> Motion:
        return _as_motion(damage(take, "uneven"))

    def slow(take: Any) -> Motion:
        return _as_motion(take.cut(slice(None, None, max(round(take.fps / 30), 1))))

    inputs: dict[str, Callable[[Any], Motion]] = {
        "Not smoothed": _as_motion,
        "Uneven noise": lambda take: _smoothed(noisy(take)),
        "Uneven noise, not smoothed": noisy,
        "30 fps": lambda take: _smoothed(slow(take)),
        "Mirrored": lambda take: _smoothed(mirrored(take)),
        "Centimetres": lambda take: _smoothed(in_centimetres(take)),
    }
    rows = []
    for title, prepare in inputs.items():
        scores = [
            _score(segment(_analysed(prepare(read(captures / f"takes/{name}.bvh")))), truth)
            for name, truth in labelled_takes(captures).items()
        ]
        rows.append([title, *_figures(scores)])
    print_table("The nine takes, changed", ["Input", *FIGURES], rows)


def _single_behaviours(captures: Path) -> None:
    def behaviours(name: str) -> tuple[Behaviour, ...]:
        return segment(_analysed(_smoothed(load(captures / f"{name}.bvh")))).behaviours

    rows = [
        [name, ", ".join(f"{b.label} ({len(b.cycles)})" for b in behaviours(f"exporters/{name}"))]
        for name in ("figure_eight", "markerless_idle", "t_pose_first", "xsens_walk", "dog")
    ]
    split = [f"16_{n}" for n in SINGLE_WALKS if len(behaviours(f"locomotion/16_{n}")) > 1]
    rows.append([f"Split, of {len(SINGLE_WALKS)} single walks", ", ".join(split) or "none"])
    print_table("Short takes", ["Take", "Behaviours (cycle cuts)"], rows)


def _cost(captures: Path) -> None:
    take = _smoothed(load(captures / "takes/86_02.bvh"))
    anatomy, rows = find_anatomy(take), []
    for motion in (take, *(concatenate([take.cut(0, None, 4)] * times) for times in (7, 41))):
        started = time.process_time()
        analysis = analyse(motion, anatomy)
        between = time.process_time()
        result = segment(analysis)
        seconds = [between - started, time.process_time() - between]
        labels = [behaviour.label for behaviour in result.behaviours]
        size = f"{motion.duration / 60:.1f} min at {motion.rate:.0f} fps"
        rows.append([size, *seconds, len(labels), len(set(labels))])
    print_table(
        "CPU seconds on 86_02, repeated",
        ["Take", "analyse", "segment", "Behaviours", "Kinds"],
        rows,
    )


def _as_motion(take: Any) -> Motion:
    with tempfile.TemporaryDirectory() as folder:
        bvh.write(take, Path(folder, "take.bvh"))
        return load(Path(folder, "take.bvh"))


def _smoothed(motion: Motion) -> Motion:
    return smooth(motion, find_anatomy(motion)).motion


def _analysed(motion: Motion, method: Method = Method.NEIGHBOURS) -> Analysis:
    return analyse(motion, find_anatomy(motion), method)


def _case(motion: Motion, truth: Truth) -> Case:
    motion = _smoothed(motion)
    return Case(
        _analysed(motion),
        analyse(motion, find_anatomy(motion), names=True),
        _analysed(motion, Method.PAPER),
        truth,
    )


def _score(result: Segmentation, truth: Truth) -> Any:
    return scorer.score_take(truth, [asdict(part) for part in result.segments()])


def _scores(cases: Sequence[Case], method: Callable[[Case], Segmentation]) -> list[Any]:
    return [_score(method(case), case.truth) for case in cases]


def _figures(scores: list[Any]) -> list[object]:
    summary = scorer.summary(scores)
    return [summary[figure] or "" for figure in FIGURES]


def _merit(scores: list[Any]) -> float:
    summary = scorer.summary(scores)
    return 3 * summary["accuracy"] + summary["boundaries"]


def _tuned(cases: list[Case], resolution: float, distance: float, touch: float) -> list[Any]:
    with (
        patch.object(neighbours, "RESOLUTION", resolution),
        patch.multiple(kinds, USUAL_DISTANCE=distance, TOUCH=touch),
    ):
        return _scores(cases, lambda case: segment(case.ours))


def _left_out(grid: list[list[Any]]) -> list[Any]:
    """Each take's score with the settings that are best on the other takes."""
    return [
        max(grid, key=lambda scores: _merit(scores[:take] + scores[take + 1 :]))[take]
        for take in range(len(grid[0]))
    ]


def _true_segments(analysis: Analysis, truth: Truth, cycles: Any = find_cycles) -> Segmentation:
    starts = [0.0] + [row["end"] for row in truth]
    behaviours = tuple(
        Behaviour(row["label"], start, cycles=cycles(analysis, start, row["end"]))
        for start, row in zip(starts, truth, strict=False)
    )
    return Segmentation(behaviours, analysis.duration)


def draw(captures: Path) -> None:
    labels = labelled_takes(captures)
    results = [segment(_analysed(_smoothed(load(captures / f"takes/{n}.bvh")))) for n in labels]
    draw_cuts(labels, results)
