"""How each step works on several performers at once. One that is not listed takes one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.body import loose
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress, stage
from ..steps import drop_segment, ground, mirror, retime
from ..steps.step import Given, Made, Settings, Step

if TYPE_CHECKING:
    from ...algorithms.motion.model import Motion
    from ...scene.takes import Take

Cast = Sequence[Given]
# `moving` tells for whom the step is switched on. The others get None.
Together = Callable[[Step, Cast, Sequence[bool], Settings, Progress], list[Made | None]]

VISIBLE_MISS = 0.03  # sizes
SAME_CUT = 0.05  # seconds


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Says whose take a refusal is about."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error) if f'"{name}"' in str(error) else f'"{name}": {error}') from None


def _each(
    apply: Callable[[Given, Progress], Made], cast: Cast, moving: Sequence[bool], progress: Progress
) -> list[Made | None]:
    results = []
    for index, (given, moves) in enumerate(zip(cast, moving, strict=True)):
        with naming(given.scene.armature):
            told = stage(progress, index / len(cast), (index + 1) / len(cast))
            results.append(apply(given, told) if moves else None)
    return results


def _side_by_side(
    step: Step, cast: Cast, moving: Sequence[bool], settings: Settings, progress: Progress
) -> list[Made | None]:
    """For what moves nobody from their place, or everyone alike."""
    return _each(lambda given, told: step.apply(given, settings, told), cast, moving, progress)


def _in_touch(
    step: Step, cast: Cast, moving: Sequence[bool], settings: Settings, progress: Progress
) -> list[Made | None]:
    results = _side_by_side(step, cast, moving, settings, stage(progress, 0, 0.7))
    return _rejoined(cast, [each.take.motion for each in cast], results, stage(progress, 0.7, 1))


def _rejoined(
    cast: Cast, captured: "Sequence[Motion]", results: list[Made | None], progress: Progress
) -> list[Made | None]:
    from ...algorithms.performance.figures import Performer
    from ...algorithms.performance.together import keep_together

    bodies = [index for index, given in enumerate(cast) if given.take.anatomy.is_biped]
    if len(bodies) < 2:
        return results
    before = [Performer.of(captured[i], cast[i].take.anatomy) for i in bodies]
    takes = [(results[i] or cast[i].take, cast[i].take.anatomy) for i in bodies]
    after = [Performer.of(made.motion, anatomy) for made, anatomy in takes]
    kept = keep_together(before, after, [not results[i] for i in bodies], False, progress)
    results, lead = list(results), cast[bodies[0]]
    warnings = lost_touch(kept.miss, kept.missed_at, lead.take, lead.scene.length)
    for index, performer, motion in zip(bodies, after, kept.motions, strict=True):
        if (made := results[index]) and (motion is not performer.motion or warnings):
            motion = loose.rehung(motion, made.motion.skeleton)
            results[index] = replace(made, motion=motion, warnings=made.warnings + warnings)
            warnings = ()
    return results


def lost_touch(
    miss: float, second: float, take: "Take", length: Callable[[float], str]
) -> tuple[str, ...]:
    if miss < VISIBLE_MISS * take.anatomy.size:
        return ()
    frame = second * take.timing.fps
    return (f"A hand cannot reach its partner: it misses by {length(miss)} at frame {frame:.0f}.",)


def _on_one_floor(
    step: Step, cast: Cast, moving: Sequence[bool], settings: Settings, progress: Progress
) -> list[Made | None]:
    from ...algorithms.feet.teleports import close_teleports
    from ...algorithms.performance.floor import platforms

    results = _side_by_side(step, cast, moving, settings, stage(progress, 0, 0.5))
    done = {index: made for index, made in enumerate(results) if made}
    jumps = [np.add(made.found.jumps, cast[i].take.motion.start) for i, made in done.items()]
    if len(done) > 1 and any(_is_in_all(time, jumps) for time in jumps[0]):
        results = _on_one_floor(step, cast, moving, {**settings, "close_jumps": False}, progress)
        left = ("All performers jump at once, as at a cut, so jumps are left: trim there.",)
        return [made and replace(made, warnings=made.warnings + left) for made in results]
    captured = [given.take.motion for given in cast]
    for index in (index for index, made in done.items() if made.found.jumps):
        captured[index] = close_teleports(captured[index], cast[index].take.anatomy)[0]
    if not settings["floor"]:
        grounded = [(made or given.take).motion for made, given in zip(results, cast, strict=True)]
        heights = platforms(captured, grounded, [given.take.anatomy for given in cast])
        for index in (index for index in done if heights[index]):
            results[index] = _raised(
                cast[index], settings, heights[index], stage(progress, 0.5, 0.7)
            )
    return _rejoined(cast, captured, results, stage(progress, 0.7, 1))


def _is_in_all(time: float, jumps: Sequence[Sequence[float]]) -> bool:
    return all(any(abs(time - other) < SAME_CUT for other in own) for own in jumps)


def _raised(given: Given, settings: Settings, height: float, progress: Progress) -> Made:
    floor, skin = given.read
    higher = replace(given, read=(replace(floor, height=floor.height + height), skin))
    made = ground.STEP.apply(higher, settings, progress)
    kept = (
        f'"{given.scene.armature}" stands {given.scene.length(height)} above the others, and stays '
        "so: if that is a fault, ground it alone."
    )
    return replace(made, warnings=(*made.warnings, kept))


def _in_one_mirror(
    step: Step, cast: Cast, moving: Sequence[bool], settings: Settings, progress: Progress
) -> list[Made | None]:
    plane = mirror.plane_between([given.take for given in cast])
    return _each(lambda given, told: mirror.mirrored(given, plane, told), cast, moving, progress)


def _on_one_clock(
    step: Step, cast: Cast, moving: Sequence[bool], settings: Settings, progress: Progress
) -> list[Made | None]:
    timings = [given.take.timing for given in cast]
    span = min(each.first for each in timings), max(each.last for each in timings)
    return _each(lambda g, told: retime.retimed(g, settings, span, told), cast, moving, progress)


def _with_one_join(
    step: Step, cast: Cast, moving: Sequence[bool], settings: Settings, progress: Progress
) -> list[Made | None]:
    if len({given.take.timing for given in cast}) > 1:
        raise UserError("The performers' takes differ in their frames: trim and retime them alike")
    return [*drop_segment.dropped_from(cast, settings, progress)]


TOGETHER: dict[str, Together] = {
    **dict.fromkeys(("smooth", "trim", "pose_hands", "move_travel", "reduce_keys"), _side_by_side),
    **dict.fromkeys(("restore", "lock_feet", "equalize", "keep_limbs_out"), _in_touch),
    "ground": _on_one_floor,
    "mirror": _in_one_mirror,
    "retime": _on_one_clock,
    "drop_segment": _with_one_join,
}
