"""Names, and segmentation with them, on performers that training never saw."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.learned.actions import NAMES
from ..algorithms.motion.model import Motion
from ..algorithms.segmentation.analysis import analyse
from ..algorithms.segmentation.segmenter import segment
from ..training.sources import corpus
from .common import load, print_table
from .segmentation_joins import labelled_takes

# The first that matches a description or a label gives the right name; "" leaves the take out.
MEANINGS = {
    "range|motorcycle|singing|dive|duck|run.*(jump|over)|step over|jack|_ball": "",
    "pick up": "Pick Up",
    "stairs|ladder|climb": "Climb",
    "hop|jump_on": "Hop",
    "jump": "Jump",
    "^run|to run": "Run",
    "walk|march|limp|pacing": "Walk",
    "^sit": "Sit",
    "throw": "Throw",
    "punch": "Punch",
    "kick": "Kick",
    "wav": "Wave",
    "danc": "Dance",
    "stretch": "Stretch",
    "squat": "Squat",
    "^stand$": "Idle",
    "^turn": "Turn",
}
MOST = 12  # takes of one class, spread over the split
ON_THE_WAY = ("Walk", "Idle")


def meant(text: str) -> str:
    return next((name for words, name in MEANINGS.items() if re.search(words, text.lower())), "")


def named(motion: Motion, names: bool) -> str:
    """The name that covers most of a take. Standing and walking count only if there is no other."""
    found, seconds = segment(analyse(motion, find_anatomy(motion), names=names)), Counter[str]()
    for behaviour, (start, end) in zip(found.behaviours, found.spans(), strict=True):
        if (name := behaviour.label.rstrip("0123456789 ")) in NAMES:
            seconds[name] += round(100 * (end - start))
    main = [n for n, _ in seconds.most_common() if seconds[n] > 20 * motion.duration]
    return next((name for name in main if name not in ON_THE_WAY), main[0] if main else "")


def examples(captures: Path) -> Iterator[tuple[str, str, Motion]]:
    """The corpus's test takes, and each labelled segment of subject 86 as a take."""
    classes = defaultdict(list)
    for row, motion in corpus(captures.parent / "corpus", "test"):
        if row["subject"] != "86":
            classes[meant(row["description"])].append((row["take"], motion))
    for name, rows in labelled_takes(captures).items():
        take, start = load(captures / "takes" / f"{name}.bvh"), 0.0
        for label in rows:
            part = take.cut(round(start * take.rate), round(label["end"] * take.rate))
            classes[meant(label["label"])].append((f"{name} {label['label']}", part))
            start = label["end"]
    for right, takes in classes.items():
        for source, motion in takes[:: -(-len(takes) // MOST)] if right else ():
            yield right, source, motion


def run(captures: Path) -> None:
    results = defaultdict(list)
    for right, _, motion in examples(captures):
        results[right].append([named(motion, names) for names in (False, True)])
    rows, shares = [], []
    for right, pairs in results.items():
        given = np.array(pairs)
        shares.append(
            [*(given == right).mean(axis=0), *((given != right) & (given != "")).mean(axis=0)]
        )
        others = Counter(name for name in given[:, 1].tolist() if name not in ("", right))
        rows.append([right, len(given), *map(float, shares[-1]), ", ".join(others)])
    rows.append(["Classes weighted evenly", "", *map(float, np.mean(shares, axis=0)), ""])
    header = ["Class", "Takes", "Right: rules", "learned", "Wrong: rules", "learned", "Taken for"]
    print_table("Names", header, rows)
