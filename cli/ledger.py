"""What the batch wrote into an output folder, so that it replaces nothing else."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..workflows.files import (
    InUse,
    Stage,
    checksum,
    free_place,
    in_use_note,
    move,
    usual_place,
    written_whole,
)

HIDDEN = ".previews"  # in the output folder, with the ledgers and the stick figures


@dataclass(frozen=True)
class Delivery:
    """Where files go. The last two lead from each name that is in the way to the one beside it."""

    places: dict[Path, Path]  # by their usual places
    kept: dict[str, str]
    in_use: dict[str, str]

    def in_use_notes(self) -> list[str]:
        return [in_use_note(name, spare) for name, spare in self.in_use.items()]

    def notes(self) -> list[str]:
        return [*kept_notes(self.kept), *self.in_use_notes()]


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

    def deliver(
        self, stage: Stage, listing: Path, text: Callable[[Delivery], str], force: bool
    ) -> Delivery:
        """Moves the waiting files into place, and last a `listing`, whose `text` says where.

        Only the attempt shows that a file is in use. What is left then goes on, around that file.
        """
        places: dict[Path, Path] = {}
        waiting = [*stage.files, listing]
        listed = (self.out / name for name in self.files)
        in_use = {path for path in listed if path.is_file() and not _can_be_read(path)}
        while waiting:
            ours = self.checksums()
            for path in waiting:
                is_forced = force and path not in in_use
                places[path] = path if is_forced else free_place(path, ours, in_use)
            delivery = Delivery(places, {}, {})
            for path, place in places.items():
                if place != path:
                    spares = delivery.in_use if path in in_use else delivery.kept
                    spares[self.name_of(path)] = self.name_of(place)
            stage.add_text(listing, text(delivery))
            self._announce({places[path]: stage.files[path] for path in waiting})
            try:
                while waiting:
                    move(stage.files[waiting[0]], places[waiting[0]])
                    del waiting[0]
            except InUse as refusal:
                in_use.add(refusal.path)
        for path in self.others_than({*places.values(), *in_use}):
            if usual_place(path) in map(usual_place, places):  # a spare that is outdated now
                self.discard(path)
        return delivery

    def _announce(self, staged: Mapping[Path, Path]) -> None:
        """Before the files move, so that wherever a kill stops that, each is known as ours."""
        ours = self.checksums()
        self.files = {name: sums for name, sums in self.files.items() if (self.out / name).exists()}
        for path, temporary in staged.items():
            old, new = checksum(path), checksum(temporary)
            self.files[self.name_of(path)] = [old, new] if old in ours and old != new else [new]
        self.save()

    def others_than(self, paths: Collection[Path]) -> list[Path]:
        return [self.out / name for name in self.files if self.out / name not in paths]

    def discard(self, path: Path) -> None:
        """Removes a file that has had its day, unless somebody changed it."""
        if checksum(path) in self.files.get(self.name_of(path), ()):
            with suppress(OSError):
                path.unlink()


def _can_be_read(path: Path) -> bool:
    with suppress(OSError), path.open("rb"):
        return True
    return False


def kept_notes(kept: Mapping[str, str]) -> list[str]:
    """`kept` leads from each file that was in the way to the one written beside it."""
    return [
        f'Kept "{name}", which was edited or is not the batch\'s own, and wrote "{spare}". '
        "To replace it, remove it or give --force"
        for name, spare in kept.items()
    ]
