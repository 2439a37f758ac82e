"""The command: plan, skip what is done, run the rest, and sum up."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

from ..algorithms.motion.errors import UserError
from ..workflows.job import counted
from ..workflows.launching import JOBS_FLAG, blender_executable
from . import (
    arguments,
    flags,
    game_sets,
    indexing,
    overview,
    processes,
    publishing,
    reports,
    worker,
)
from .arguments import Request
from .console import Console, clock, printable, speak_utf8, write
from .entries import Entry
from .flags import PROGRAM
from .ledger import HIDDEN
from .tasks import Report, Result, Task, failure

ALL_DONE, SOME_FAILED, BAD_ARGUMENTS, INTERRUPTED = 0, 1, 2, 130
OVERHEAD = 200_000  # bytes of capture that take as long as a task's fixed costs


def main() -> NoReturn:
    """Ends the process itself: after a script that fails, Blender's own status is 0."""
    speak_utf8()
    if hasattr(signal, "SIGPIPE"):  # unlike Python, Blender lets a closed pipe end the process
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    words = _own_words()
    if words[:1] == [processes.WORKER_FLAG]:
        worker.serve(words[1])
    if words[:1] == [JOBS_FLAG]:
        from ..workflows.background.serving import serve  # which imports bpy

        serve(Path(words[1]))
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    try:
        status = run(words)
    except KeyboardInterrupt:
        write(sys.stderr, "\nStopped. The same command carries on from here.\n")
        status = INTERRUPTED
    except Exception:
        traceback.print_exc()
        status = SOME_FAILED
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # a closed pipe, which would change the status when Python flushes again
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if "bpy" in sys.modules and not blender_executable():
        os._exit(status)  # the bpy module can crash while Python winds down
    sys.exit(status)


def _own_words() -> list[str]:
    if blender_executable():
        return sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else []
    return sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:]


def run(words: Sequence[str]) -> int:
    """Gives the exit status."""
    try:
        given = flags.build_parser().parse_intermixed_args(words)
        if given.index:
            return ALL_DONE if indexing.run(arguments.folders(given)) else SOME_FAILED
        request = arguments.parse(given)
        for note in request.notes:
            write(sys.stderr, f"{PROGRAM}: {printable(note)}\n")
        if request.only_lists:
            write(sys.stdout, "".join(f"{task.name}\n" for task in request.tasks))
            return ALL_DONE
        if given.game_set:
            _require_blender()
            return ALL_DONE if game_sets.run(request.tasks, request.force) else SOME_FAILED
        return _run_batch(request)
    except UserError as error:
        write(sys.stderr, f"{PROGRAM}: {printable(str(error))}\n")
        return BAD_ARGUMENTS


def _require_blender() -> None:
    if not ("bpy" in sys.modules or find_spec("bpy")):
        raise UserError("This Python has no bpy: install it, or run blender -b --python batch.py")


def _run_batch(request: Request) -> int:
    started, out = time.time(), request.tasks[0].out
    with ExitStack() as stack:
        client = None
        if request.scheduler:
            from . import cluster  # which reads all our files, to compare them with the workers'

            client = stack.enter_context(cluster.connect(request.scheduler))
        else:
            _require_blender()
        _make_folder(out)
        prints = {task.name: reports.fingerprint(task) for task in request.tasks}
        tasks = [t for t in request.tasks if request.force or not _is_skipped(t, prints[t.name])]
        weights = {task.name: _weight(task) for task in tasks}
        tasks.sort(key=lambda task: -weights[task.name])  # so that no long one is left to the end
        console = Console(sys.stdout, weights)
        if skipped := len(request.tasks) - len(tasks):
            console.say(f"Skipping {counted(skipped, 'input')} already done with these settings")

        if client:
            news = cluster.run_on(client, tasks, console.say)
        else:
            news = processes.run_here(tasks, request.jobs, console.advance)
        errors = {}
        for ended in stack.enter_context(closing(news)):
            if ended:
                task, result = ended
                report = _record(task, prints[task.name], result, request.force)
                if report["status"] != "ok":
                    errors[task.name] = report["error"]
                console.finish(task.name, report)
            console.draw()

    status = SOME_FAILED if errors else ALL_DONE
    if request.is_whole:
        folders = {task.clips_folder for task in request.tasks}
        publishing.sweep(folders | {folder.parent for folder in folders}, before=started)
        try:
            notes = overview.write(out, prints, errors, request.force)
        except UserError as error:
            notes, status = [str(error)], SOME_FAILED
        for note in notes:
            console.say(note)
    tally = f"{len(tasks) - len(errors)} done, {skipped} skipped, {len(errors)} failed"
    console.say(f"{tally} in {clock(time.time() - started)}. The results are in {out}")
    return status


def _is_skipped(task: Task, fingerprint: str) -> bool:
    entry = Entry(task.out, task.name)
    if is_done := entry.is_done(task, fingerprint):
        with suppress(UserError):  # the overview will say that the folder cannot be written
            entry.confirm(task)
    return is_done


def _make_folder(out: Path) -> None:
    try:
        (out / HIDDEN).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f'"{out}" cannot be written ({error.strerror}): choose another --out'
        ) from None


def _weight(task: Task) -> float:
    with suppress(OSError):
        return OVERHEAD + (task.source.stat().st_size if task.source else 0)
    return OVERHEAD


def _record(task: Task, fingerprint: str, result: Result, force: bool) -> Report:
    try:
        return publishing.publish(task, fingerprint, result, force)
    except UserError as error:
        return failure(str(error)).report
