"""Retime: another speed, length or rate."""

from ...algorithms.body import cycles
from ...algorithms.editing import retime as retiming
from ...algorithms.motion import model
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import FASTEST_CAPTURE, SLOWEST_CAPTURE
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress, stage
from ..options import SECONDS, Option
from .step import Given, Made, Settings, Step

OPTIONS = {
    # No hard limits: Blender would clamp a speed of zero to them without a word.
    "speed": Option(
        "Speed",
        "2 plays twice as fast, and 0.5 half as fast. Key it in the panel for a curve",
        1.0,
        look={"soft_min": 0.1, "soft_max": 4},
    ),
    "use_curve": Option(
        "Speed Curve", "Follow the keys on the panel's Speed", False, once=True, has_flag=False
    ),
    "duration": Option(
        "Duration",
        "The time that the take should last. At 0 the speed decides",
        0.0,
        look={"soft_min": 0, **SECONDS},
        once=True,
    ),
    "rate": Option(
        "Keys a Second",
        "The rate of the result. At 0 it is the take's",
        0.0,
        look={"soft_min": 0},
        once=True,
    ),
    "set_scene_rate": Option(
        "Set Scene Rate",
        "Give the scene the new rate too, for one key on each frame. "
        "Other animation in the scene then plays at another speed",
        False,
    ),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    return retimed(given, settings, (given.take.timing.first, given.take.timing.last), progress)


def retimed(
    given: Given, settings: Settings, span: tuple[float, float], progress: Progress
) -> Made:
    """As a part of the frames in `span`, whose start stays and which the duration is of."""
    from ...scene.timing import Timing

    take, speed, duration = given.take, settings["speed"], settings["duration"]
    before = (take.timing.first - span[0]) / take.timing.step
    count = round((span[1] - span[0]) / take.timing.step) + 1
    whole = model.Motion.at_rest(take.rig.skeleton, take.timing.rate, count)
    new_rate = round(settings["rate"], 4)  # single precision does not hold 29.97
    if duration and not 0 < duration < np.inf:
        raise UserError("The duration must be above zero: give it in seconds")
    if new_rate and not SLOWEST_CAPTURE <= new_rate <= FASTEST_CAPTURE:
        raise UserError(f"The rate must be from {SLOWEST_CAPTURE:g} to {FASTEST_CAPTURE:g} fps")
    if settings["use_curve"]:
        if not settings["curve"]:
            raise UserError("The Speed has no keys: point at it in the Retime panel and press I")
        speed = np.interp(span[0] + take.timing.step * np.arange(count), *settings["curve"])
    rate, fps = new_rate or take.timing.rate, take.timing.fps
    if new_rate:
        fps = rate if settings["set_scene_rate"] else given.scene.fps
    source, anatomy = take.motion, take.anatomy
    if duration:
        positions = retiming.positions_for_duration(whole, speed, rate, duration)
    else:
        positions = retiming.positions_at_speed(whole, speed, rate, cycles.is_loop(source, anatomy))
    own = np.flatnonzero(np.abs(positions - before - (len(source) - 1) / 2) < len(source) / 2)
    if len(own) < 2:
        raise UserError("Less than two frames would be left: lower the speed or raise the rate")
    positions = (positions[own] - before).clip(0, len(source) - 1)
    motion = retiming.retime(source, anatomy, positions, rate, stage(progress, 0.1, 0.9))
    timing = Timing(span[0] + float(own[0]) * fps / rate, fps / rate, len(motion), fps)
    return Made(
        motion,
        f"retimed to {timing.duration:.2f} s at {rate:.5g} fps",
        timing=timing,
        times=positions / source.rate,
        repeats=None if cycles.is_loop(motion, anatomy) else False,
        sets_scene_rate=bool(new_rate and settings["set_scene_rate"]),
    )


STEP = Step(
    "retime",
    "Retime",
    "Make the take faster or slower, or convert it to another rate",
    "TIME",
    "retimed",
    _apply,
    OPTIONS,
    kept={"curve": None},  # frames, and the speed at each
    fits_scene=True,
)
