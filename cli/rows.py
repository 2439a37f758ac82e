"""What the review page and segments.csv are told about a take."""

from .entries import Entry
from .ledger import kept_notes
from .tasks import Report

SHOWN = (
    *("source", "status", "error", "fps", "frames", "duration", "summary", "attention"),
    *("warnings", "segmented", "segments", "outputs", "quality", "findings", "remaining"),
    "performers",
)
LISTED_REPAIRS = 500
DEGREE = 17.5  # millimetres that a turn of one degree moves the end of a leg


def row_of(entry: Entry, error: str | None) -> Report:
    """`error` says why this command failed on it."""
    report = entry.report or {}
    noise, repairs = report.get("noise"), report.get("repairs", [])
    row = {
        **{key: report[key] for key in SHOWN if key in report},
        "name": entry.name,
        "report": entry.report_name,
        "noise": noise and {key: value for key, value in noise.items() if key != "bones"},
        "repair_count": len(repairs),
        "repairs": listed_repairs(repairs),
    }
    doubts = {"a file was kept": kept_notes(report.get("kept", {}))}
    if error and entry.is_ok:
        doubts["the last run failed"] = [f"These results are from an earlier run. {error}"]
    for doubt, sentences in doubts.items():
        if sentences:
            row["attention"] = [*row.get("attention", ()), doubt]
            row["warnings"] = [*row.get("warnings", ()), *sentences]
    return row


def listed_repairs(repairs: list[Report]) -> list[Report]:
    """The largest first. Reports of 0.1.0 say only how long each is."""

    def size(each: Report) -> tuple[float, float]:
        amount = DEGREE * each.get("degrees", 0) + each.get("shift_mm", 0)
        return amount, each["end"] - each["start"]

    return sorted(repairs, key=size, reverse=True)[:LISTED_REPAIRS]
