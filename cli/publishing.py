"""A worker writes under hidden names, and only a take that is whole is moved into place."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..algorithms.motion.errors import UserError
from ..workflows.files import PARTIAL, encoded, staging, written_whole
from . import naming, reports
from .entries import Entry
from .tasks import Report, Result, Task


def publish(task: Task, fingerprint: str, result: Result, force: bool) -> Report:
    """Gives the report. That of a failure is not written where it would replace a good one."""
    entry = Entry(task.out, task.name)
    with staging() as stage:
        stage.files = {Path(path): Path(temporary) for path, temporary in result.staged.items()}
        if entry.exists() and not naming.belongs(entry, task):
            raise UserError(f'Another command took the name "{task.name}": run this one again')
        if result.report["status"] != "ok" and entry.is_ok:
            return result.report | {"earlier": entry.report_name}
        ledger = entry.ledger()
        report_path = task.output("json")
        places = {path: ledger.place_for(path, force) for path in (*stage.files, report_path)}
        outputs = sorted(ledger.name_of(places[path]) for path in stage.files)
        kept = {ledger.name_of(a): ledger.name_of(b) for a, b in places.items() if a != b}
        report = reports.complete(task, fingerprint, result, outputs, kept)
        stage.add_text(report_path, reports.as_text(report))
        ledger.notes = {key: report[key] for key in ("input", "fingerprint")}
        ledger.notes["report"] = ledger.name_of(places[report_path])
        ledger.save()  # without one, the files would be judged by the age of the preview
        with written_whole(entry.preview_path) as temporary:
            temporary.write_bytes(encoded(result.preview))
        # The report comes last, so it is there only when all else is.
        ledger.put({places[path]: temporary for path, temporary in stage.files.items()})
    if task.recipe.clips and report["status"] == "ok":
        # The behaviours may have come out under other names this time.
        for path in ledger.others_than(places.values()):
            if path.parent == task.clips_folder and path.suffix[1:] in task.recipe.formats:
                ledger.discard(path)
    return report


def sweep(folders: Iterable[Path], before: float) -> None:
    """Removes half-written files of a run that was killed. Newer ones may be another run's."""
    for folder in folders:
        for path in folder.glob(PARTIAL):
            with suppress(OSError):
                if path.stat().st_mtime < before:
                    path.unlink()
