"""Which files are still as the batch wrote them, in a folder that has no ledgers.

Version 0.1.0 wrote none. What cannot be shown to be unchanged counts as edited.
"""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from . import reports
from .tasks import Report

# The checksum of 0.1.0's index.html without its takes
RELEASED_PAGE = "6ae4d9fc9ed80ffc116d38dfaa6cdd5d77fbbe21dd71c419718def077a2adfdd"
TAKES = re.compile(r'(?<=type="application/json">).*?(?=</script>)')
REPORT_DELAY = 2.0  # seconds after its preview; FAT, the coarsest file system, stamps in twos


def unchanged_files(out: Path, path: Path, report: Report, preview: Path) -> Iterator[Path]:
    """A take's results were written first, then its preview, and at once the report at `path`."""
    with suppress(OSError):
        ended = (preview if preview.exists() else path).stat().st_mtime
        is_as_written = path.read_bytes() == reports.as_text(report).encode()
        if is_as_written and path.stat().st_mtime <= ended + REPORT_DELAY:
            yield path
        for result in (out / name for name in report["outputs"]):
            # Blender leaves a .blend1 when a person saves, which still shows in a copied folder.
            was_saved = result.with_name(f"{result.name}1").exists()
            if result.is_file() and result.stat().st_mtime <= ended and not was_saved:
                yield result


def read_page(path: Path, empty_page: str) -> tuple[list[Report] | None, bool]:
    """The takes in an index.html, and whether all else is 0.1.0's or `empty_page`."""
    with suppress(OSError, ValueError):
        page = path.read_bytes().decode()
        if found := TAKES.search(page):
            rest = TAKES.sub('"takes go here"', page, count=1)
            is_released = hashlib.sha256(rest.encode()).hexdigest() == RELEASED_PAGE
            return json.loads(found[0]), is_released or rest == empty_page
    return None, False
