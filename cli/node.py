"""Inside a Dask worker: whether it is fit for a command, and its Blenders.

Only text and numbers come and go, so that any two versions can tell that they differ.
"""

import hashlib
import tempfile
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from .processes import Lane
from .reports import version
from .tasks import Task

IDLE = 10.0  # seconds after which a Blender without work ends, should its command have been killed
RESTART = "install the same on every machine, and restart the workers"


def edition() -> str:
    """Checkouts between two releases share a version, so a hash of what does the work follows."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for folder in ("algorithms", "cli", "scene", "workflows"):
        for path in sorted((root / folder).rglob("[!.]*"), key=Path.as_posix):
            if path.suffix in (".py", ".json", ".npz"):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))  # as git on Windows has it
    return f"{version()} ({digest.hexdigest()[:8]})"


LOADED = edition()


def objection(wanted: str, token: str, sizes: dict[str, int]) -> str:
    """Why this machine cannot do the work, if so. `token` is a new file in the output folder."""
    if wanted != LOADED:
        return f"has Smooth & Segment {LOADED}, and this command {wanted}: {RESTART}"
    if not find_spec("bpy"):
        return f"has no bpy: {RESTART}"
    out, way = Path(token).parents[1], "put it on storage that all machines see under one path"
    try:
        Path(token).stat()
        tempfile.TemporaryFile(dir=Path(token).parent).close()
    except FileNotFoundError:
        return f'does not share the folder "{out}": {way}'
    except OSError as error:
        return f'cannot write to "{out}" ({error.strerror}): check its rights'
    for name, size in sizes.items():
        if size_of(Path(name)) != size:
            return f'does not see the same "{name}": {way}'
    return ""


def size_of(path: Path) -> int | None:
    with suppress(OSError):
        return path.stat().st_size
    return None


@dataclass
class _Blenders:
    """Those of one command."""

    busy: set[Lane] = field(default_factory=set)
    idle: dict[Lane, threading.Timer] = field(default_factory=dict)


_commands: dict[str, _Blenders] = {}  # by their tokens
_lock = threading.Lock()


def run(line: str, wanted: str, token: str, sizes: dict[str, int]) -> dict[str, Any]:
    """On any of the worker's threads. Blender is a process apart, as it needs a main thread."""
    if reason := objection(wanted, token, sizes):
        return {"objection": reason}
    with _lock:
        blenders = _commands.setdefault(token, _Blenders())
        lane, timer = blenders.idle.popitem() if blenders.idle else (Lane(), None)
        blenders.busy.add(lane)
    if timer:
        timer.cancel()
    elif (found := edition()) != wanted:  # a new Blender loads what is installed now
        blenders.busy.discard(lane)
        return {"objection": f"was changed to Smooth & Segment {found} while it ran: {RESTART}"}
    try:
        return asdict(lane.run(Task.from_line(line)))
    finally:
        with _lock:
            blenders.busy.discard(lane)
            timer = blenders.idle[lane] = threading.Timer(IDLE, _retire, [blenders, lane])
            timer.daemon = True
            timer.start()


def _retire(blenders: _Blenders, lane: Lane) -> None:
    with _lock:
        if blenders.idle.get(lane) is not threading.current_thread():
            return  # it has got work again
        del blenders.idle[lane]
    lane.close()


def release(token: str) -> None:
    """Ends a command's Blenders, also in the middle of a take."""
    with _lock:
        blenders = _commands.pop(token, _Blenders())
        lanes = [*blenders.busy, *blenders.idle]
    for lane in lanes:
        lane.close()
