"""The JSON reports, which also tell a later run what is done."""

import hashlib
import json
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from ..algorithms.motion import limits
from ..workflows.files import written_whole
from .tasks import SCHEMA, Report, Result, Task

PREVIEWS = ".previews"  # in the output folder, with one file for each report
PARTIAL = f".{'[0-9a-f]' * 12}.partial.*"  # as `written_whole` names them


@cache
def version() -> str:
    manifest = Path(__file__).parents[1] / "blender_manifest.toml"
    return tomllib.loads(manifest.read_text(encoding="utf-8"))["version"]


def fingerprint(task: Task) -> str:
    """Of the input, the character, the recipe and our version. Empty if a file cannot be read."""
    digest = hashlib.sha256(json.dumps([version(), asdict(task.recipe)], sort_keys=True).encode())
    try:
        for path in (p for file in (task.source, task.character) if file for p in _files_of(file)):
            if not path.is_file() or path.stat().st_size > limits.FILE_SIZE.most * task.limits:
                return ""
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except (OSError, ValueError, TypeError, AttributeError):
        return ""
    return digest.hexdigest()


def _files_of(source: Path) -> Iterator[Path]:
    yield source
    if source.suffix.lower() == ".gltf":  # its keys are in other files
        for buffer in json.loads(source.read_bytes()).get("buffers", ()):
            if not buffer.get("uri", "data:").startswith("data:"):
                yield source.parent / unquote(buffer["uri"])


def read(path: Path) -> Report | None:
    """None unless it is a report of ours."""
    try:
        report = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    is_ours = isinstance(report, dict) and report.get("schema") == SCHEMA and "outputs" in report
    return report if is_ours else None


def is_done(task: Task, fingerprint: str) -> bool:
    report = read(task.output("json"))
    return bool(
        report
        and fingerprint
        and (report["status"], report["source"]) == ("ok", task.source_name)
        and report["fingerprint"] == fingerprint
        and all((task.out / name).is_file() for name in report["outputs"])
    )


def withdraw(task: Task) -> None:
    """Removes an earlier report, which must not vouch for files that are about to be replaced."""
    report = read(task.output("json"))
    task.output("json").unlink(missing_ok=True)
    if report and task.recipe.clips:
        # The behaviours may come out under other names this time.
        earlier = {task.out / name for name in report["outputs"]}
        for path in earlier.intersection(task.clips_folder.glob("*")):
            if path.suffix[1:] in task.recipe.formats:
                path.unlink()


def write(task: Task, fingerprint: str, result: Result) -> Report:
    """The report comes last, so it is there only when all else is."""
    report = {
        "schema": SCHEMA,
        "source": task.source_name,
        **result.report,
        "outputs": result.report.get("outputs", []),
        "input": task.source and str(task.source),
        "recipe": asdict(task.recipe),
        "version": version(),
        "fingerprint": fingerprint,
    }
    write_text(task.out / PREVIEWS / f"{task.name}.txt", result.preview)
    write_text(task.output("json"), json.dumps(report, indent=1) + "\n")
    return report


def all_in(out: Path) -> Iterator[tuple[str, Result]]:
    """Every take in the output folder by its name, whichever command made it."""
    for path in sorted((out / PREVIEWS).rglob("*.txt")):
        name = path.relative_to(out / PREVIEWS).as_posix().removesuffix(".txt")
        if report := read(out / f"{name}.json"):
            with suppress(OSError):
                yield name, Result(report, path.read_text(encoding="ascii"))


def sweep(folders: Iterable[Path], before: float) -> None:
    """Removes half-written files of a run that was killed. Newer ones may be another run's."""
    for folder in folders:
        for path in folder.glob(PARTIAL):
            with suppress(OSError):
                if path.stat().st_mtime < before:
                    path.unlink()


def write_text(path: Path, text: str) -> None:
    with written_whole(path) as temporary:
        # A file's name may hold bytes that are no text.
        temporary.write_bytes(text.encode("utf-8", "replace"))
