"""Which points are one subject's, by their names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from .marker_sets import COPY, parsed

FEWEST = 8  # known names that share a prefix or are repeated, from which they are a subject's


def by_subject(names: Sequence[str]) -> dict[str, dict[int, str]]:
    """For each subject, its points and their names without it. One subject may have no name."""
    splits = [_splits(name) for name in names]
    counts = Counter(subject for own in splits for subject, rest in own if parsed(rest))
    subjects: dict[str, dict[int, str]] = {}
    for point, own in enumerate(splits):
        shared = [split for split in own if counts[split[0]] >= FEWEST]
        subject, rest = max(shared or own[:1], key=lambda split: counts[split[0]])
        subjects.setdefault(subject, {})[point] = rest
    return {
        f"{subject or 'Performer'} {number}" if number > 1 else subject: each
        for subject, named in subjects.items()
        for number, each in enumerate(_repeats(named), 1)
    }


def _splits(name: str) -> list[tuple[str, str]]:
    """The ways to read a name as a subject's and a marker's, the plainest first."""
    subject, _, rest = name.rpartition(":")
    gaps = () if subject else re.finditer(r"[_ -]", rest)
    return [(subject, rest), *((rest[: gap.start()], rest[gap.end() :]) for gap in gaps)]


def _repeats(named: dict[int, str]) -> list[dict[int, str]]:
    """A second subject may only repeat the first one's names, as "LKNE.001" or "LKNE-1"."""
    alike, names = defaultdict(list), set(named.values())
    for point, name in named.items():
        first = re.sub(r"-\d+$", "", name)
        alike[COPY.sub("", first if first in names else name)].append(point)
    known = [len(points) for name, points in alike.items() if parsed(name)]
    if sum(count > 1 for count in known) < max(FEWEST, len(known) / 2):
        return [named]
    found: dict[int, dict[int, str]] = defaultdict(dict)
    for name, points in alike.items():
        for number, point in enumerate(points):
            found[number][point] = name
    return list(found.values())
