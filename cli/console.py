"""What the batch prints: a line for each input, and on a terminal a bar with the time left."""

import io
import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TextIO

from .ledger import kept_notes
from .tasks import Report

BAR = 20  # characters
FIRST_ESTIMATE = 0.02  # the share of the work before which the time left is a wild guess


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}".removeprefix("0:")


def printable(text: str) -> str:
    """A file's name must not break a line or steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in text)


def speak_utf8() -> None:
    """Windows gives a pipe or a file a code page, in which most of the world's names cannot be
    printed. Blender's own importers and exporters print names too.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if stream.isatty():
                stream.reconfigure(errors="replace")
            else:  # as the system has them, so that a line of --list names its file
                stream.reconfigure(encoding="utf-8", errors=sys.getfilesystemencodeerrors())


def write(stream: TextIO, text: str) -> None:
    with suppress(OSError):  # nobody reads any more, which is no reason to stop the work
        stream.write(text)
        stream.flush()


class Console:
    def __init__(self, stream: TextIO, weights: Mapping[str, float]) -> None:
        """`weights` holds, by name, how much work each task is likely to be."""
        self._stream = stream
        self._weights = weights
        self._shares = dict.fromkeys(weights, 0.0)
        self._ended = 0
        self._started = time.monotonic()
        self._bar_width = 0

    def advance(self, name: str, fraction: float) -> None:
        """May be called from any thread."""
        self._shares[name] = fraction

    def finish(self, name: str, report: Report) -> None:
        self._shares[name] = 1.0
        self._ended += 1
        text = report.get("error") or report["summary"]
        if attention := report.get("attention"):
            text += f"; have a look: {', '.join(attention)}"
        self.say(f"[{self._ended}/{len(self._weights)}] {report['status']} {name}: {text}")
        for warning in report.get("warnings", ()):
            self.say(f"    warning: {warning}")
        for note in kept_notes(report.get("kept", {})):
            self.say(f"    {note}")
        if earlier := report.get("earlier"):
            self.say(f'    Kept "{earlier}" and its results, from an earlier run')
            # No report holds these.
            for line in (*report.get("log", ()), *report.get("traceback", ())):
                self.say(f"    {line}")

    def say(self, line: str) -> None:
        erase = "\r" + " " * self._bar_width + "\r" if self._bar_width else ""
        self._bar_width = 0
        write(self._stream, erase + printable(line) + "\n")

    def draw(self) -> None:
        if not self._stream.isatty():
            return
        done = sum(weight * self._shares[name] for name, weight in self._weights.items())
        share = done / sum(self._weights.values())
        bar = f"[{'#' * round(BAR * share):.<{BAR}}] {share:4.0%}"
        bar += f"  {self._ended} of {len(self._weights)} done"
        if share >= FIRST_ESTIMATE:
            bar += f", {clock((time.monotonic() - self._started) * (1 - share) / share)} left"
        bar = bar.ljust(self._bar_width)[: shutil.get_terminal_size().columns - 1]
        self._bar_width = len(bar)
        write(self._stream, "\r" + bar)
