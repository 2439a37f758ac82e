"""What the benchmarks share. The scorers (`bvh`, `smoothing`, ...) are on the import path."""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..algorithms.formats.bvh import standing
from ..algorithms.motion.model import Motion

PICTURES = Path(__file__).parents[1] / "docs" / "images"


def load(path: Path) -> Motion:
    """A BVH capture as the add-on imports it: upright, in metres."""
    return standing.read(path)[2]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
