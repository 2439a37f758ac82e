"""Tasks that are shared with a second process."""

import os
import time
from types import FunctionType

from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.workflows.background import sharing


def test_a_helper_works_from_the_far_end_and_the_order_stays(monkeypatch):
    def slow_at_home(item, progress):
        number, home = item
        time.sleep(0.2 * (os.getpid() == home))
        return number, os.getpid() == home

    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    task = FunctionType(slow_at_home.__code__, vars(sharing))  # the helper cannot import a test
    results = sharing.shared_map(task, [(number, os.getpid()) for number in range(300)], silent)
    numbers, at_home = zip(*results, strict=True)
    assert numbers == tuple(range(300)) and at_home[0] and not at_home[-1]


def test_a_job_for_a_helper_that_has_just_died_does_not_end_blender():
    helper = sharing.Worker()
    helper.process.kill()
    helper.process.wait()
    assert helper.send(print) == []
    helper.end()
    assert not helper.folder.exists()
