"""index.html and segments.csv, over all the takes in the output folder."""

import csv
import io
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..workflows.files import checksum, encoded, staging
from . import entries, naming, review, unrecorded
from .entries import Entry
from .ledger import HIDDEN, Delivery, Ledger
from .rows import row_of
from .tasks import Report

COLUMNS = ("source", "report", "kind", "label", "start", "end", "cycles")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
TABLE, INDEX = "segments.csv", "index.html"


def write(out: Path, asked: Collection[str], errors: Mapping[str, str], force: bool) -> list[str]:
    """`asked` names this command's takes, and `errors` says why some of them failed.

    Gives a note on each file that was in the way.
    """
    rows = [row_of(entry, errors.get(entry.name)) for entry in _listed(out, asked)]
    path = out / HIDDEN / ".overview"  # hidden, as no folder of takes is
    ledger = Ledger.read(out, path) or Ledger(out, path, dict(_unrecorded(out)))

    def page(delivery: Delivery) -> str:
        return review.page(out, rows, delivery.places[out / TABLE].name)

    with staging() as stage:
        stage.add_text(out / TABLE, _table(rows))
        return ledger.deliver(stage, out / INDEX, page, force).notes()


def _listed(out: Path, asked: Collection[str]) -> list[Entry]:
    """One entry for each input, though 0.1.0 could write several."""
    found = {entry.name: entry for entry in entries.all_in(out)}
    found |= {name: Entry(out, name) for name in asked if name not in found}
    chosen: dict[object, Entry] = {}
    for entry in sorted(found.values(), key=lambda e: (e.name not in asked, not e.is_ok)):
        if entry.report:
            chosen.setdefault(naming.key_of(entry.source), entry)
    return list(chosen.values())


def _unrecorded(out: Path) -> Iterator[tuple[str, list[str]]]:
    """Without a ledger, the page is known by its code, and the table by the page's takes."""
    rows, is_unchanged = unrecorded.read_page(out / INDEX, review.empty_page())
    if is_unchanged:
        yield INDEX, [checksum(out / INDEX)]
    with suppress(OSError, KeyError, TypeError, AttributeError):  # somebody else's page or table
        if rows is not None and (out / TABLE).read_bytes() == encoded(_table(rows)):
            yield TABLE, [checksum(out / TABLE)]


def _table(rows: list[Report]) -> str:
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")  # without it, Excel misreads accents
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for row in sorted(rows, key=lambda row: Path(f"{row['name']}.txt")):
        report = row.get("report", f"{row['name']}.json")
        for segment in row.get("segments", ()):
            names = (row["source"], report, segment["kind"], segment["label"])
            cycles = max(len(segment["cycles"]) - 1, 0)
            table.writerow([*map(_as_text, names), segment["start"], segment["end"], cycles])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a name as a formula."""
    is_formula = cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
