"""A worker writes under hidden names, and only a take that is whole is moved into place."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..algorithms.motion.errors import UserError
from ..workflows.files import PARTIAL, encoded, staging, written_whole
from . import naming, reports
from .entries import Entry
from .ledger import Delivery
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
        if missing := [path for path, temporary in stage.files.items() if not temporary.is_file()]:
            raise UserError(
                f'"{missing[0]}" was written but is not there: check that nothing empties --out, '
                "and that every machine shares it"
            )
        ledger, report_path, report = entry.ledger(), task.output("json"), {}
        source = task.source and str(task.source)
        ledger.notes = {"input": source, "fingerprint": fingerprint, "report": entry.report_name}
        ledger.save()  # without one, the files would be judged by the age of the preview
        with written_whole(entry.preview_path) as temporary:
            temporary.write_bytes(encoded(result.preview))

        def text(delivery: Delivery) -> str:
            nonlocal report
            names = {path: ledger.name_of(place) for path, place in delivery.places.items()}
            ledger.notes["report"] = names.pop(report_path)
            report = reports.complete(task, fingerprint, result, sorted(names.values()), delivery)
            return reports.as_text(report)

        # The report comes last, so it is there only when all else is.
        places = ledger.deliver(stage, report_path, text, force).places
    if task.recipe.clips and report["status"] == "ok":
        # The behaviours may have come out under other names this time.
        for path in ledger.others_than({*places, *places.values()}):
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
