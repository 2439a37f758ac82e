"""Retiming the current take, and giving it the timing of another."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...algorithms.blending.sequence import Clip
from ...algorithms.body.cycles import is_loop
from ...algorithms.editing import retime as retiming
from ...algorithms.editing import time_warp as warping
from ...algorithms.editing.alignment import DOUBTFUL_LIKENESS, Alignment, WarpSettings
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, stage
from ...scene import keys, takes
from ...scene.importing import cover
from ...scene.takes import Take
from ...scene.timing import FASTEST_CAPTURE, SLOWEST_CAPTURE, Timing, scene_fps, set_scene_fps
from ..job import Commit, Job, Outcome, counted
from .saving import Retimed, clip_of

MUCH_LEFT_OUT = 0.5  # of the take, from which a warp warns


@dataclass(frozen=True)
class RetimeSettings:
    speed: float | FCurve = 1.0  # a curve is read at the take's frames
    duration: float | None = None  # seconds; the speed is scaled to give it
    rate: float | None = None  # samples a second
    set_scene_rate: bool = False


def retime(armature: Object, settings: RetimeSettings) -> Job[Outcome]:
    take, speed = takes.current_take(armature), settings.speed
    if settings.duration is not None and not 0 < settings.duration < np.inf:
        raise UserError("The duration must be above zero: give it in seconds")
    if settings.rate is not None and not SLOWEST_CAPTURE <= settings.rate <= FASTEST_CAPTURE:
        raise UserError(f"The rate must be from {SLOWEST_CAPTURE:g} to {FASTEST_CAPTURE:g} fps")
    speeds: Array | float
    speeds = keys.evaluate(speed, take.timing.frames()) if isinstance(speed, FCurve) else speed
    rate, fps = settings.rate or take.timing.rate, take.timing.fps
    if settings.rate:
        fps = rate if settings.set_scene_rate else scene_fps()

    def compute(progress: Progress) -> Commit[Outcome]:
        source, anatomy = take.motion, take.anatomy
        if settings.duration:
            positions = retiming.positions_for_duration(source, speeds, rate, settings.duration)
        else:
            positions = retiming.positions_at_speed(source, speeds, rate, is_loop(source, anatomy))
        motion = retiming.retime(source, anatomy, positions, rate, stage(progress, 0.1, 0.8))
        timing = Timing(take.timing.first, fps / rate, len(motion), fps)
        result = Retimed.of(take, motion, positions / source.rate, timing)

        def commit() -> Outcome:
            if settings.rate and settings.set_scene_rate:
                set_scene_fps(rate)
            warnings = _write(result, f"{take.name} retimed")
            return Outcome(f"Retimed to {timing.duration:.2f} s at {rate:.5g} fps", warnings)

        return commit

    return Job(compute)


def time_warp(armature: Object, reference: str, settings: WarpSettings) -> Job[Outcome]:
    take = takes.current_take(armature)
    if not reference:
        raise UserError("No reference is chosen: pick the action whose timing the take should get")
    guide = takes.read_clip(armature, reference)

    def compute(progress: Progress) -> Commit[Outcome]:
        timed = Clip(guide.motion, guide.anatomy, None, guide.name)
        warped = warping.time_warp(clip_of(take), timed, settings, stage(progress, 0.1, 0.9))
        timing = replace(take.timing, count=len(warped.motion))
        result = Retimed.of(take, warped.motion, warped.positions / timing.rate, timing)

        def commit() -> Outcome:
            warnings = _write(result, f"{take.name} warped") + _doubts(take, warped)
            return Outcome(_summary(guide.name, warped.alignment), warnings)

        return commit

    return Job(compute)


def _write(result: Retimed, name: str) -> tuple[str, ...]:
    """A scene that showed just the take shows just the result."""
    scene, old = bpy.context.scene, result.take.timing
    fitted = abs(scene.frame_start - old.first) < 1 and abs(scene.frame_end - old.last) < 1
    warnings = result.write(name)
    cover(result.timing, exactly=fitted)
    return warnings


def _summary(reference: str, alignment: Alignment) -> str:
    counts = {"repeated": (alignment.leaps < 0).sum(), "dropped": (alignment.leaps > 0).sum()}
    changes = "".join(f", {counted(n, 'cycle')} {verb}" for verb, n in counts.items() if n)
    return f'Timed like "{reference}" ({alignment.likeness:.0%} alike){changes}'


def _doubts(take: Take, warped: warping.Warped) -> tuple[str, ...]:
    doubts = []
    if warped.alignment.likeness < DOUBTFUL_LIKENESS:
        doubts.append("The takes are not much alike, so check the result")
    first, last = warped.positions.min(), warped.positions.max()
    if last - first < (1 - MUCH_LEFT_OUT) * (take.timing.count - 1):
        frames = take.timing.first + take.timing.step * np.array([first, last])
        doubts.append("Only frames {:.0f} to {:.0f} of the take were used".format(*frames))
    return tuple(doubts)
