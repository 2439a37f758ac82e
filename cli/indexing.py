"""`--index`: bringing the search index of some folders up to date."""

import sys
from collections.abc import Sequence
from pathlib import Path

from ..algorithms.numerics.progress import silent
from ..algorithms.retrieval.puppet import RATE
from ..workflows.job import counted
from ..workflows.library import folders
from .console import Console, clock


def run(given: Sequence[Path]) -> bool:
    """Whether every capture could be read."""
    from ..scene.blend_files import start_empty
    from ..workflows.library.sources import borrowed

    start_empty()
    errors, console = [], Console(sys.stdout, {})
    for folder in given:
        records = folders.update(folder, silent, borrowed).values()
        entries = [record.entry for record in records if record.entry]
        errors += [record.error for record in records if record.error]
        length = clock(sum(map(len, entries)) / RATE)
        console.say(f"Indexed {counted(len(entries), 'capture')} in {folder}, {length} long")
    for error in errors:
        console.say(f"Left out: {error}")
    return not errors
