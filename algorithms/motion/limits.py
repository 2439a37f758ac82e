"""The sizes past which a take is refused before memory is taken for it."""

import os
from contextlib import suppress
from dataclasses import dataclass

from ..numerics import memory
from .errors import UserError

OVERRIDE = "SMOOTH_SEGMENT_LIMITS"


def _factor() -> float:
    with suppress(ValueError):
        if (factor := float(os.environ.get(OVERRIDE) or 1)) > 0:
            return factor
    raise UserError(f"The environment variable {OVERRIDE} must be a number above 0")


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str

    def check(self, amount: float, subject: str) -> None:
        most = self.most * _factor()
        if amount > most:
            raise UserError(
                f"{subject} has {amount:,.0f} {self.unit}, more than the limit of {most:,.0f}: "
                f"split it, or multiply the limits with the environment variable {OVERRIDE}"
            )


# Ten minutes of 200 bones at 120 fps are 14.4 million bone poses, in a BVH of up to 1 GB.
FILE_SIZE = Limit(2_000_000_000, "bytes")
FRAMES = Limit(1_000_000, "frames")
JOINTS = Limit(2_000, "joints")
NESTING = Limit(200, "levels of joints")
BONE_POSES = Limit(30_000_000, "bone poses (frames times bones)")
# As measured for the main job in a window, where Blender copies the keys in order to play them.
BYTES_A_POSE, BLENDER_BYTES = 1000, 400_000_000


def check_take(frames: float, bones: int, subject: str) -> None:
    FRAMES.check(frames, subject)
    check_poses(float(frames) * float(bones), subject)  # integers may have 32 bits


def check_poses(count: float, subject: str) -> None:
    BONE_POSES.check(count, subject)
    needed, there = BLENDER_BYTES + BYTES_A_POSE * count, memory.installed_memory()
    if needed > there * max(_factor(), 1):
        raise UserError(
            f"{subject} has {count:,.0f} bone poses, which need about {needed / 1e9:.1f} GB of "
            f"memory, and there are {there / 1e9:.1f} GB: split it, or multiply the limits with "
            f"the environment variable {OVERRIDE}"
        )


RATES = (0.5, 10_000.0)  # samples a second that a capture may have

SLOWEST_CAPTURE = 10.0  # samples a second; evenly spaced keys further apart are an animator's
FASTEST_CAPTURE = 1000.0
