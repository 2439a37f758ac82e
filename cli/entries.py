"""The takes that an output folder holds, whichever command made them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..workflows.files import checksum
from . import reports, unrecorded
from .ledger import HIDDEN, Ledger
from .tasks import Report, Task


@dataclass
class Entry:
    """One name in the folder. Its ledger's notes hold its input, report and fingerprint."""

    out: Path
    name: str

    @property
    def preview_path(self) -> Path:
        return self.out / HIDDEN / f"{self.name}.txt"

    @property
    def _ledger_path(self) -> Path:
        return self.out / HIDDEN / f"{self.name}.ledger"

    @cached_property
    def _stored(self) -> Ledger | None:
        return Ledger.read(self.out, self._ledger_path)

    @property
    def report_name(self) -> str:
        return self._stored.notes["report"] if self._stored else f"{self.name}.json"

    @cached_property
    def report(self) -> Report | None:
        return reports.read(self.out / self.report_name)

    @property
    def _notes(self) -> Report:
        return self._stored.notes if self._stored else self.report or {}

    @property
    def source(self) -> Path | None:
        """Where its input was last seen. None for the demo take."""
        return Path(text) if (text := self._notes.get("input")) else None

    @property
    def is_ok(self) -> bool:
        return bool(self.report and self.report["status"] == "ok")

    @property
    def is_orphan(self) -> bool:
        return bool(self.source and not self.source.exists())

    def exists(self) -> bool:
        """False once all its files are removed, and for a failure whose input is gone."""
        if self.is_orphan and self.report and not self.is_ok and not self._has_results():
            return False
        names = self._stored.files if self._stored else ()
        return any((self.out / name).exists() for name in names) or bool(self.report)

    def _has_results(self) -> bool:
        return bool(self._stored and self._stored.files.keys() - {self.report_name})

    def has_moved_to(self, source: Path | None, limits: float) -> bool:
        """Whether `source` is its input, moved, or copied along with the folder around it."""
        if not (source and self.source and source.name == self.source.name):
            return False
        if not (self.is_orphan or source.parent.name == self.source.parent.name):
            return False
        return bool(self.report and reports.was_made_from(self.report, source, limits))

    def is_done(self, task: Task, fingerprint: str) -> bool:
        report = self.report
        return bool(
            report
            and fingerprint
            and (report["status"], report["source"]) == ("ok", task.source_name)
            and not report.get("in_use")
            # The two differ where a run was killed while it replaced the files.
            and report["fingerprint"] == self._notes["fingerprint"] == fingerprint
            and all((self.out / n).exists() for n in (*report["outputs"], *report.get("kept", ())))
        )

    def ledger(self) -> Ledger:
        if self._stored:
            return self._stored
        ledger = Ledger(self.out, self._ledger_path)
        if report := self.report:
            path = self.out / self.report_name
            for file in unrecorded.unchanged_files(self.out, path, report, self.preview_path):
                ledger.files[ledger.name_of(file)] = [checksum(file)]
            ledger.notes = {key: report[key] for key in ("input", "fingerprint")}
            ledger.notes["report"] = self.report_name
        return ledger

    def confirm(self, task: Task) -> None:
        """Notes where the input of a take that is skipped lies now."""
        if not self._stored or self.source != task.source:
            ledger = self.ledger()
            ledger.notes["input"] = task.source and str(task.source)
            ledger.save()

    def preview(self) -> str:
        with suppress(OSError, UnicodeError):
            return self.preview_path.read_text(encoding="ascii")
        return ""


def all_in(out: Path) -> Iterator[Entry]:
    paths = (path for kind in ("*.txt", "*.ledger") for path in (out / HIDDEN).rglob(kind))
    for name in sorted({p.relative_to(out / HIDDEN).as_posix().rpartition(".")[0] for p in paths}):
        if (entry := Entry(out, name)).exists():
            yield entry
