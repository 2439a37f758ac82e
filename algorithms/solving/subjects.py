"""Which points are one subject's, by their names."""

import re
from collections import Counter
from collections.abc import Sequence

from .marker_sets import COPY, parsed

FEWEST = 8  # known names that share a prefix or a copy's number, from which that is a subject's


def by_subject(names: Sequence[str]) -> dict[str, dict[int, str]]:
    """For each subject, its points and their names without it. One subject may have no name."""
    splits = [_splits(name) for name in names]
    counts = Counter(subject for own in splits for subject, rest in own if parsed(rest))
    subjects: dict[str, dict[int, str]] = {}
    for point, own in enumerate(splits):
        shared = [split for split in own if counts[split[0]] >= FEWEST]
        subject, rest = max(shared or own[:1], key=lambda split: counts[split[0]])
        subjects.setdefault(subject, {})[point] = rest
    return subjects


def _splits(name: str) -> list[tuple[str, str]]:
    """The ways to read a name as a subject's and a marker's, the plainest first."""
    subject, _, rest = name.rpartition(":")
    splits = [(subject, rest)]
    if not subject:
        splits += [(rest[: gap.start()], rest[gap.end() :]) for gap in re.finditer(r"[_ -]", rest)]
    if copy := COPY.search(rest):
        splits = [(f"{who}{copy[0]}", COPY.sub("", what)) for who, what in splits] + splits[:1]
        return [splits[-1], *splits[:-1]]
    return splits
