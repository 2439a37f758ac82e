"""Real captures, which are not part of the repository."""

import os
from functools import cache
from pathlib import Path

import pytest

from smooth_and_segment.algorithms.formats.bvh import standing

FOLDER = Path(os.environ.get("MOCAP", Path(__file__).parents[3] / "shared" / "mocap"))


def capture_path(name):
    """Skips the test when the captures are absent, and fails it under CI."""
    path = FOLDER / name
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no capture at {path}")
    return path


@cache
def capture(name):
    """A BVH capture as the add-on imports it: upright, in metres."""
    return standing.read(capture_path(name))[2]
