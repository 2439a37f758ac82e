"""What the batch wrote into an output folder, so that it replaces nothing else."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..workflows.files import checksum, free_place, usual_place, writing_to, written_whole

HIDDEN = ".previews"  # in the output folder, with the ledgers and the stick figures


@dataclass
class Ledger:
    """Of one take, or of the overview. Each has a file of its own, so jobs need no lock."""

    out: Path
    path: Path
    # By their names in `out`. A file that is about to be replaced has two checksums.
    files: dict[str, list[str]] = field(default_factory=dict)
    notes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, out: Path, path: Path) -> "Ledger | None":
        try:
            stored = json.loads(path.read_bytes())
            return cls(out, path, stored["files"], stored["notes"])
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def save(self) -> None:
        with written_whole(self.path) as temporary:
            stored = {"files": self.files, "notes": self.notes}
            temporary.write_text(json.dumps(stored), encoding="ascii")

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.out).as_posix()

    def checksums(self) -> set[str]:
        return {each for listed in self.files.values() for each in listed}

    def place_for(self, path: Path, force: bool) -> Path:
        return path if force else free_place(path, self.checksums())

    def put(self, staged: Mapping[Path, Path]) -> None:
        """Moves each value to its key, in order, and removes the spares that these outdate.

        The ledger is saved first, so wherever a kill stops this, every file is known as ours.
        """
        ours = self.checksums()
        self.files = {name: sums for name, sums in self.files.items() if (self.out / name).exists()}
        for path, temporary in staged.items():
            old, new = checksum(path), checksum(temporary)
            self.files[self.name_of(path)] = [old, new] if old in ours and old != new else [new]
        self.save()
        for path, temporary in staged.items():
            with writing_to(path):
                temporary.replace(path)
        renewed = {usual_place(path) for path in staged}
        for path in self.others_than(staged):
            if usual_place(path) in renewed:
                self.discard(path)

    def others_than(self, paths: Collection[Path]) -> list[Path]:
        return [self.out / name for name in self.files if self.out / name not in paths]

    def discard(self, path: Path) -> None:
        """Removes a file that has had its day, unless somebody changed it."""
        if checksum(path) in self.files.get(self.name_of(path), ()):
            with suppress(OSError):
                path.unlink()


def kept_notes(kept: Mapping[str, str]) -> list[str]:
    """`kept` leads from each file that was in the way to the one written beside it."""
    return [
        f'Kept "{name}", which was edited or is not the batch\'s own, and wrote "{spare}". '
        "To replace it, remove it or give --force"
        for name, spare in kept.items()
    ]
