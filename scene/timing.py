"""Where a take's samples lie among Blender's frames."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve

from ..algorithms.motion.limits import FASTEST_CAPTURE, SLOWEST_CAPTURE
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array
from . import keys

FEWEST_KEYS = 5  # that show a rate
SLOWEST_THINNED = 5.0  # keys a second; a capture keyed on every fourth of 24 frames has six
FEWEST_THINNED = 10  # keys, which is the least that can be smoothed


@dataclass(frozen=True)
class Timing:
    first: float  # frame
    step: float  # frames from one sample to the next
    count: int
    fps: float  # frames in a second of the performance; the scene may play it at another rate

    @classmethod
    def of(cls, motion: Motion, fps: float) -> Timing:
        return cls(round(motion.start * fps, 6), fps / motion.rate, len(motion), fps)

    @property
    def rate(self) -> float:
        return round(self.fps / self.step, 6)

    @property
    def last(self) -> float:
        return self.first + self.step * (self.count - 1)

    @property
    def duration(self) -> float:
        return (self.count - 1) / self.rate

    def frames(self) -> Array:
        return self.first + self.step * np.arange(self.count)

    def seconds(self) -> Array:
        return np.arange(self.count) / self.rate

    def frame_at(self, seconds: float) -> float:
        return self.first + seconds * self.fps

    def seconds_at(self, frame: float) -> float:
        return (frame - self.first) / self.fps

    def samples_between(self, start: float, end: float) -> tuple[int, int]:
        """The half-open range of samples from one second to another, within the take."""
        first, last = np.clip(np.array([start, end]) * self.rate, 0, self.count - 1)
        return round(first), round(last) + 1


def scene_fps() -> float:
    render = bpy.context.scene.render
    return render.fps / round(render.fps_base, 6)


def set_scene_fps(fps: float) -> None:
    render = bpy.context.scene.render
    render.fps = max(round(fps), 1)
    render.fps_base = render.fps / fps


def play_until(frame: float) -> None:
    """Makes the scene long enough."""
    bpy.context.scene.frame_end = max(bpy.context.scene.frame_end, int(np.ceil(frame)))


def find_timing(curves: Sequence[FCurve], fps: float) -> Timing:
    """The even grid that holds the keys of a capture. Sparse keys are read on every frame."""
    ranges = np.array([curve.range() for curve in curves])
    counts = np.array([len(curve.keyframe_points or curve.sampled_points) for curve in curves])
    spans = np.maximum(ranges[:, 1] - ranges[:, 0], 1e-6)
    density = np.where(counts >= min(FEWEST_KEYS, counts.max()), (counts - 1) / spans, 0)
    # Of curves that are about equally dense, the longest gives the most exact step.
    densest = curves[int(np.argmax(np.where(density > 0.9 * density.max(), counts, 0)))]
    times = keys.read_keys(densest)[:, 0].astype(float)
    step = _step(densest, times, fps)
    before, after = (times[0] - ranges.min()) / step, (ranges.max() - times[0]) / step
    before, after = (int(np.ceil(steps - 0.05)) for steps in (before, after))
    return Timing(float(times[0]) - before * step, step, before + after + 1, fps)


def between_keys(curves: Sequence[FCurve], timing: Timing) -> Array | None:
    """Which samples only interpolate, in a capture that has keys on every few frames alone.

    Such a take is read on every frame, as it plays, but what it measured is on its keys.
    """
    densest = max(curves, key=lambda curve: len(curve.keyframe_points))
    count = len(densest.keyframe_points)
    if not FEWEST_THINNED <= count <= timing.count // 2 + 2:
        return None
    samples = (keys.read_keys(densest)[:, 0] - timing.first) / timing.step
    step = round(float(np.median(np.diff(samples))))
    if not 1 < step <= timing.rate / SLOWEST_THINNED:
        return None
    between = (np.arange(timing.count) - round(float(samples[0]))) % step > 0
    on_grid = timing.frames()[~between]
    if count < 0.8 * len(on_grid) or (keys.interpolations(densest) == keys.CONSTANT).any():
        return None
    for curve in curves:
        inner = keys.read_keys(curve)[1:-1, 0]  # the last frame is often keyed as well
        if not keys.nearest_keys(on_grid[:, None], inner)[1].all():
            return None
    return between


def _step(curve: FCurve, times: Array, fps: float) -> float:
    gaps = np.diff(times)
    gaps = gaps[gaps > keys.ON_KEY]
    if not gaps.size:
        return 1.0
    usual = np.percentile(gaps, 25, method="lower")
    multiples = np.round(gaps / usual)
    if np.abs(gaps / usual - multiples).max() > 0.2 or not multiples.all():
        return float(np.clip(np.percentile(gaps, 5) / 2, fps / FASTEST_CAPTURE, 1))
    # Frames are stored in single precision, so the step comes from the whole length.
    rate = fps * multiples.sum() / gaps.sum()
    for exact in (fps, round(rate), round(rate * 1.001) / 1.001):
        if abs(exact - rate) < 2e-5 * rate:
            rate = exact
            break
    is_capture = (
        rate >= SLOWEST_CAPTURE
        and len(times) >= FEWEST_KEYS
        and np.mean(multiples == 1) > 0.8
        and (keys.interpolations(curve) == keys.LINEAR).all()
    )
    return float(fps / rate) if rate > fps or is_capture else 1.0
