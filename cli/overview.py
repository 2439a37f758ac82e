"""index.html and segments.csv, over all the takes in the output folder."""

import csv
import io
import json
from collections.abc import Collection
from pathlib import Path

from . import reports
from .tasks import Report, Result

PAGE = Path(__file__).parent / "page"
COLUMNS = ("source", "report", "kind", "label", "start", "end", "cycles")
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
SHOWN = (
    *("source", "status", "error", "fps", "frames", "duration", "attention", "warnings"),
    *("segmented", "segments", "outputs"),
)
LISTED_REPAIRS = 200


def write(out: Path, asked: Collection[str]) -> None:
    """`asked` names this command's takes. An older failure is dropped once its input is gone."""
    takes = [
        (name, result)
        for name, result in reports.all_in(out)
        if name in asked
        or result.report["status"] == "ok"
        or Path(result.report["input"] or out).exists()
    ]
    reports.write_text(out / "segments.csv", _table(takes))
    reports.write_text(out / "index.html", _page(takes))


def _table(takes: list[tuple[str, Result]]) -> str:
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")  # without it, Excel misreads accents
    table = csv.writer(text)
    table.writerow(COLUMNS)
    for name, result in takes:
        for segment in result.report.get("segments", ()):
            names = (result.report["source"], f"{name}.json", segment["kind"], segment["label"])
            cycles = max(len(segment["cycles"]) - 1, 0)
            table.writerow([*map(_as_text, names), segment["start"], segment["end"], cycles])
    return text.getvalue()


def _as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a name as a formula."""
    is_formula = cell.startswith(FORMULA_STARTS) or cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell


def _urgency(report: Report) -> tuple[bool, int, float]:
    doubts = report.get("attention", ())
    removed = report["noise"]["removed_mm"] if doubts and report["noise"] else 0
    return report["status"] == "ok", -len(doubts), -removed


def _row(name: str, result: Result) -> Report:
    report = result.report
    noise, repairs = report.get("noise"), report.get("repairs", [])
    return {
        **{key: report[key] for key in SHOWN if key in report},
        "name": name,
        "noise": noise and {key: value for key, value in noise.items() if key != "bones"},
        "repair_count": len(repairs),
        "repairs": sorted(repairs, key=lambda each: each["start"] - each["end"])[:LISTED_REPAIRS],
        "preview": json.loads(result.preview or "null"),
    }


def _page(takes: list[tuple[str, Result]]) -> str:
    rows = [_row(*take) for take in sorted(takes, key=lambda take: _urgency(take[1].report))]
    # With no "<" left in it, no name can end the element that holds the data.
    data = json.dumps(rows, separators=(",", ":")).replace("<", "\\u003c")
    page, style, player, table = (
        (PAGE / name).read_text(encoding="utf-8")
        for name in ("index.html", "style.css", "player.js", "takes.js")
    )
    page = page.replace("/* style */", style).replace("/* scripts */", player + table)
    return page.replace('"takes go here"', data)
