"""Settings in JSON files, and the named presets among them in Blender's user folder."""

import json
from collections.abc import Mapping
from pathlib import Path

from ..algorithms.motion.errors import UserError
from .files import safe_names, written_whole
from .options import Value
from .settings import checked

VERSION = 1
LARGEST = 100_000  # bytes; a preset with every setting has less than 1,000


def read_json(path: Path, newest: int = VERSION) -> object:
    """What a preset's file holds, unless it is of a newer version."""
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(LARGEST))
    except OSError as error:
        raise UserError(f'The preset "{path}" cannot be read: {error.strerror}') from None
    except (ValueError, RecursionError) as error:
        line = f", line {error.lineno}," if isinstance(error, json.JSONDecodeError) else ""
        raise UserError(f"{path.name}{line} is not valid JSON: save the preset again") from None
    match stored:
        case {"version": int(version)} if version > newest:
            raise UserError(f"{path.name} is from a newer Smooth & Segment: update the add-on")
    return stored


def read_preset(path: Path) -> dict[str, Value]:
    """The settings that the file holds, by the names in `settings.OPTIONS`."""
    match read_json(path):
        case {"version": int(), "settings": dict(values)}:
            try:
                return checked(values)
            except UserError as error:
                raise UserError(f"In {path.name}: {error}") from None
    example = json.dumps({"version": VERSION, "settings": {"strength": 2}})
    raise UserError(f"{path.name} is not a preset: write it as {example}")


def write_preset(path: Path, values: Mapping[str, object]) -> None:
    # Blender's single precision would show 0.005 as 0.004999999888.
    settings = {
        name: float(f"{value:.7g}") if isinstance(value, float) else value
        for name, value in checked(values).items()
    }
    with written_whole(path) as temporary:
        text = json.dumps({"version": VERSION, "settings": settings}, indent=2)
        temporary.write_text(text + "\n", encoding="utf-8")


def preset_path(folder: Path, name: str) -> Path:
    """A name is text: whatever it holds, its file lies in `folder`."""
    if not name.strip():
        raise UserError("The preset has no name: give it one")
    return folder / f"{safe_names([name.strip()])[0]}.json"


def preset_names(folder: Path) -> list[str]:
    names = (path.stem for path in folder.glob("*.json") if not path.name.startswith("."))
    return sorted(names, key=str.casefold)


def remove_preset(folder: Path, name: str) -> None:
    try:
        preset_path(folder, name).unlink()
    except OSError as error:
        raise UserError(f'The preset "{name}" cannot be removed: {error.strerror}') from None
