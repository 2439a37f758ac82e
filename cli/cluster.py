"""The same tasks on a Dask cluster whose machines see the same folders."""

import logging
import operator
import os
import pkgutil
import queue
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

from ..algorithms.motion.errors import UserError
from ..workflows.files import writing_to
from ..workflows.job import counted
from . import node, reports
from .ledger import HIDDEN
from .processes import TICK
from .tasks import News, Result, Task, failure

NOT_INSTALLED = f"lacks Smooth & Segment or a package that it needs: {node.RESTART}"


def connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise UserError(
            "--scheduler needs Dask: install this package with its extra, as in "
            'pip install ".[cluster]", and run smooth-and-segment'
        ) from None
    for name in ("distributed", "distributed.client"):  # failures go into the reports instead
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise UserError(
            f"No Dask scheduler answers at {address}: start it, or check the address"
        ) from None


def run_on(client: Any, tasks: Sequence[Task], say: Callable[[str], None]) -> News:
    """Refuses to start if a worker is unfit. Dask gives a lost machine's tasks to the others."""
    if not tasks:
        return
    command = _Command(client, tasks, say)
    with writing_to(command.token):
        command.token.touch()
    try:
        command.check()
        for task in tasks:
            command.submit(task)
        while command.waiting:
            yield command.next()
    finally:
        command.clean_up()


def _sizes(tasks: Iterable[Task]) -> dict[str, int]:
    """An input that is missing here too fails alone, as it does without a cluster."""
    paths = {path for task in tasks for path in (task.source, task.character) if path}
    return {str(path): size for path in sorted(paths) if (size := node.size_of(path)) is not None}


def _cause(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0][:160]


class _Command:
    def __init__(self, client: Any, tasks: Sequence[Task], say: Callable[[str], None]) -> None:
        self._client, self._tasks, self._say = client, tasks, say
        self._places = {task.name: place for place, task in enumerate(tasks)}
        self.token = tasks[0].out / HIDDEN / f".command-{os.urandom(6).hex()}"
        self._objections: dict[str, str] = {}  # by the workers' addresses; empty for a fit one
        self._ended: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.waiting: dict[Any, Task] = {}
        self._tied: dict[Any, set[str]] = {}  # second attempts, and the workers that they may have

    def check(self) -> None:
        try:
            workers = self._survey()
        except OSError as error:
            raise UserError(f"The scheduler was lost ({_cause(error)}): start it again") from None
        if not workers:
            self._say("The cluster has no workers yet: waiting for one")
        if unfit := [address for address in sorted(workers) if self._objections.get(address)]:
            more = f". {counted(len(unfit) - 1, 'more worker')} cannot be used" * (len(unfit) > 1)
            raise UserError(f"The worker {unfit[0]} {self._objections[unfit[0]]}{more}")

    def _survey(self) -> set[str]:
        """Asks the workers that are new. Gives all that are there."""
        present = set(self._client.nthreads())
        new, ours = present - self._objections.keys(), reports.version()
        # Every release can say its version, but not answer the second question.
        versions = self._ask(new, reports.version)
        same = {address for address, answer in versions.items() if answer == ours}
        terms = node.LOADED, str(self.token), _sizes(self._tasks)
        for address, answer in (versions | self._ask(same, node.objection, *terms)).items():
            if isinstance(answer, OSError):  # it has left meanwhile
                continue
            if isinstance(answer, Exception):
                other = f"has another build of Smooth & Segment {ours}: {node.RESTART}"
                answer = other if address in same else NOT_INSTALLED
            elif address not in same:
                answer = f"has Smooth & Segment {answer}, and this command {ours}: {node.RESTART}"
            self._objections[address] = answer
        return present

    def _ask(self, workers: Collection[str], *call: Any) -> dict[str, Any]:
        return self._client.run(*call, workers=[*workers], on_error="return") if workers else {}

    def submit(self, task: Task, workers: Collection[str] = ()) -> None:
        # By name, as a machine that cannot unpickle a task leaves it waiting for ever.
        function = (pkgutil.resolve_name, f"{node.__name__}:run")
        call = operator.call, function, task.to_line(), node.LOADED, str(self.token), _sizes([task])
        key = f"take-{os.urandom(8).hex()}"
        future = self._client.get(
            {key: call},
            key,
            sync=False,
            workers=[*workers] or None,
            priority=-self._places[task.name],
        )
        self.waiting[future] = task
        if workers:
            self._tied[future] = set(workers)
        future.add_done_callback(self._ended.put)

    def next(self) -> tuple[Task, Result] | None:
        try:
            future = self._ended.get(timeout=TICK)
        except queue.Empty:
            self._give_up_on_the_stranded()
            return None
        task, is_second = self.waiting.pop(future), self._tied.pop(future, None)
        try:
            answer = self._answer(future)
            if "objection" not in answer:
                return task, Result(**answer)
            if not is_second and (fit := self._fit_workers()):
                self.submit(task, fit)
                return None
            reason = next(filter(None, self._objections.values()), answer["objection"])
            return task, failure(f"The cluster's worker {reason}")
        except Exception as error:  # the cluster hands on whatever its machines raised
            return task, failure(
                f"The cluster lost the job ({_cause(error)}): check it, and run this again"
            )

    def _answer(self, future: Any) -> dict[str, Any]:
        try:
            return future.result()
        except (ImportError, AttributeError):
            return {"objection": NOT_INSTALLED}
        finally:
            future.release()  # or Dask would do it again when its machine is lost

    def _fit_workers(self) -> set[str]:
        """Once one that joined late has turned a task down."""
        known = set(self._objections)
        present = self._survey()
        for address in sorted(self._objections.keys() - known):
            if reason := self._objections[address]:
                self._say(f"Leaving out the worker {address}, which {reason}")
        return {address for address in present if self._objections.get(address) == ""}

    def _give_up_on_the_stranded(self) -> None:
        if not self._tied:
            return
        with suppress(Exception):  # without a scheduler, they all end by themselves
            present = set(self._client.nthreads())
            self._client.cancel([f for f, workers in self._tied.items() if not workers & present])

    def clean_up(self) -> None:
        with suppress(OSError):
            self.token.unlink()  # so that no further task starts
        with suppress(Exception):  # of a cluster that is lost, the Blenders end by themselves
            if self._client.status == "running":
                self._client.cancel([*self.waiting])
                self._client.run(node.release, str(self.token), on_error="ignore")
