"""The JSON reports, which also tell a later run what is done."""

import hashlib
import json
import tomllib
from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from ..algorithms.motion import limits
from .ledger import Delivery
from .tasks import SCHEMA, Report, Result, Task

ALWAYS = {"source", "status", "outputs", "input", "recipe", "version", "fingerprint"}


@cache
def version() -> str:
    manifest = Path(__file__).parents[1] / "blender_manifest.toml"
    return tomllib.loads(manifest.read_text(encoding="utf-8"))["version"]


def fingerprint(task: Task) -> str:
    """Of the input, the character, the recipe and our version. Empty if a file cannot be read."""
    return _fingerprint(task.source, asdict(task.recipe), version(), task.limits)


def was_made_from(report: Report, source: Path, factor: float) -> bool:
    """By the content of the input. `factor` multiplies the size limits."""
    found = _fingerprint(source, report["recipe"], report["version"], factor)
    return bool(found) and found == report["fingerprint"]


def _fingerprint(source: Path | None, recipe: Report, made_by: str, factor: float) -> str:
    digest = hashlib.sha256(json.dumps([made_by, recipe], sort_keys=True).encode())
    try:
        files = (Path(file) for file in (source, recipe.get("retarget")) if file)
        for path in (path for file in files for path in _files_of(file)):
            if not path.is_file() or path.stat().st_size > limits.FILE_SIZE.most * factor:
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
    is_ours = (
        isinstance(report, dict) and report.get("schema") == SCHEMA and report.keys() >= ALWAYS
    )
    return report if is_ours else None


def complete(
    task: Task, fingerprint: str, result: Result, outputs: list[str], delivery: Delivery
) -> Report:
    report = {
        "schema": SCHEMA,
        "source": task.source_name,
        **result.report,
        "outputs": outputs,
        "kept": delivery.kept,
        "in_use": delivery.in_use,
        "input": task.source and str(task.source),
        "recipe": asdict(task.recipe),
        "version": version(),
        "fingerprint": fingerprint,
    }
    if delivery.in_use:
        report["warnings"] = [*report.get("warnings", ()), *delivery.in_use_notes()]
        report["attention"] = [*report.get("attention", ()), "a file was in use"]
    return report


def as_text(report: Report) -> str:
    return json.dumps(report, indent=1) + "\n"
