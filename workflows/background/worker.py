"""Running a job without holding the window up.

A small job is computed on the spot. One that turns out longer starts again in the worker, which
stays for the next one, with what it has analysed.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from bpy.types import ID

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ..job import Job, Outcome
from ..launching import JOBS_FLAG, batch_command
from . import parcels
from .serving import ANSWER, JOB, NEWS, STOP

GLANCE = 0.1  # seconds after which a job's pace is judged
AT_ONCE = 0.4  # seconds that the window may wait


class _TooLong(Exception):
    pass


class Worker:
    def __init__(self) -> None:
        self.folder, quiet = Path(tempfile.mkdtemp(prefix="smooth_segment_")), subprocess.DEVNULL
        # We hold both ends, since a write that nobody can read would end Blender with SIGPIPE.
        self._reading, self._writing = os.pipe()
        self.process = subprocess.Popen(
            batch_command(JOBS_FLAG, str(self.folder)),
            stdin=self._reading,
            stdout=quiet,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    def send(self, compute: Callable[[Progress], Any]) -> list[Any]:
        """Gives Blender's data that was left out."""
        left = parcels.pack(compute, self.folder / JOB)
        os.write(self._writing, b"\n")
        return left

    def end(self) -> None:
        """A job gets a moment to remove what it has half written."""
        os.close(self._writing)
        os.close(self._reading)
        with suppress(OSError, subprocess.TimeoutExpired):
            (self.folder / STOP).touch()
            self.process.wait(timeout=AT_ONCE)
        with self.process:
            self.process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


_workers: list[Worker] = []  # at most one


def stop() -> None:
    """Ends the worker, and with it any job."""
    while _workers:
        _workers.pop().end()


class Running:
    """A job under way. Ask `poll` until it gives the outcome."""

    def __init__(self, job: Job[Outcome], progress: Progress) -> None:
        self._job, self._progress = job, progress
        self._left: list[Any] | None = None  # Blender's data in the job, once that is sent
        self._spot = AT_ONCE  # the seconds left for computing here

    def poll(self) -> Outcome | None:
        """Writes the result if it is there. Raises what the job raises."""
        while commit := self._collect() if self._left is not None else self._begin():
            done = commit()
            if not isinstance(done, Job):
                return done
            self._job, self._left = done, None
        return None

    def _begin(self) -> Callable[[], Any] | None:
        started, watching = time.perf_counter(), self._job.watching(self._progress)

        def judge(fraction: float) -> None:
            spent = time.perf_counter() - started
            if spent > self._spot or (spent > GLANCE and spent > fraction * 2 * self._spot):
                raise _TooLong
            watching(fraction)

        try:
            judge(0)
            commit = self._job.compute(judge)
        except _TooLong:
            self._spot = 0
            self._send()
            return None
        self._spot -= time.perf_counter() - started
        return commit

    def _send(self) -> None:
        if not _workers or _workers[0].process.poll() is not None:
            stop()
            _workers.append(Worker())
        self._left = _workers[0].send(self._job.compute)

    def _collect(self) -> Callable[[], Any] | None:
        folder, has_ended = _workers[0].folder, _workers[0].process.poll() is not None
        if (folder / NEWS).exists():
            self._job.watching(self._progress)(parcels.unpack(folder / NEWS))
        if not (folder / ANSWER).exists():
            if has_ended:
                raise UserError("The computation was ended, perhaps for lack of memory: try again")
            return None
        if not all(map(_exists, self._left)):
            raise UserError("Something that the tool works on was deleted meanwhile: run it again")
        answer = parcels.unpack(folder / ANSWER, self._left)
        self._left = None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def cancel(self) -> None:
        if self._left is not None:
            stop()


def _exists(data: Any) -> bool:
    try:
        return not isinstance(data, ID) or data.name is not None
    except ReferenceError:
        return False
