"""What Make Physical did, and where it missed, in words."""

from collections.abc import Iterator

import numpy as np

from ...algorithms.motion.kinematics import forward
from ...algorithms.numerics.arrays import Array, length, runs
from ...algorithms.physics.balance import SUPPORTED, Balance
from ...algorithms.physics.physical import Physical, PhysicalSettings
from ...algorithms.physics.world import LEG
from ..job import counted
from ..steps.step import Given
from . import fitting

OVERSTRAINED = 1.5  # times a fit adult's strength
FAR = 0.4  # sizes by which a joint may move without a warning


def note(given: Given, found: Physical, settings: PhysicalSettings) -> str:
    if not found.changed.any():
        return (
            "nothing changed"
            if (found.left.support.unseen & found.chosen).any()
            else "physical already"
        )
    before, after, gravity = found.before, found.after, settings.world.gravity
    parts = []
    if after.flights:
        falls = (
            f"{counted(len(after.flights), 'flight')} at {gravity * _worst_fall(after):.2f} m/s²"
        )
        parts.append(
            falls + (f" from {gravity * _worst_fall(before):.2f}" if before.flights else "")
        )
    if after.standing.any():
        parts.append(f"balanced in {after.supported:.0%} of frames from {before.supported:.0%}")
    if added := len(found.motion) - len(given.take.motion):
        parts.append(
            f"{abs(added) / found.motion.rate:.2f} s {'longer' if added > 0 else 'shorter'}"
        )
    parts.append(f"joints moved by up to {given.scene.length(_moved(given, found).max())}")
    return f"made physical ({', '.join(parts)})"


def doubts(
    given: Given, found: Physical, settings: PhysicalSettings, frames: Array
) -> tuple[str, ...]:
    """`frames` are those of the result's samples."""
    anatomy, misses = given.take.anatomy, []
    for side in settings.held_hands:
        old, new = (
            anatomy.arms[side].points(forward(m))[:, 2] for m in (found.source, found.motion)
        )
        off = length(new - old)
        misses.append(
            (f"The {('left', 'right')[side]} hand's path", off.max(), frames[off.argmax()])
        )
    return (
        *_unmet(found, settings.world.gravity, frames),
        *fitting.doubts(given, misses, float(found.slips.max())),
        *_remarks(given, found, settings, frames),
    )


def _worst_fall(balance: Balance) -> float:
    return max((flight.fall for flight in balance.flights), key=lambda fall: abs(fall - 1))


def _moved(given: Given, found: Physical) -> Array:
    body = given.take.anatomy.body
    old, new = (forward(motion).heads[:, body] for motion in (found.source, found.motion))
    return np.asarray(length(new - old).max(axis=1))


def _unmet(found: Physical, gravity: float, frames: Array) -> Iterator[str]:
    after = found.after
    if unfree := [flight for flight in found.left.flights if not flight.is_free]:
        worst = max(unfree, key=lambda flight: flight.off_arc)
        yield (
            f"No free fall yet in {counted(len(unfree), 'flight')}: frames "
            f"{frames[worst.first]:.0f} to {frames[worst.stop - 1]:.0f} fall at "
            f"{gravity * worst.fall:.2f} m/s², and their spin changes by {worst.spin_error:.0%}."
        )
    if after.supported < SUPPORTED:
        yield (
            f"The body is still off balance in {1 - after.supported:.0%} of the changed frames, "
            f"most at frame {frames[after.outside.argmax()]:.0f}."
        )
    for force, what in ((after.pulling, "hold on to"), (after.slipping, "slip on")):
        if force.any():
            yield f"The feet would still {what} the ground at frame {frames[force.argmax()]:.0f}."


def _remarks(
    given: Given, found: Physical, settings: PhysicalSettings, frames: Array
) -> Iterator[str]:
    anatomy, moved = found.performer.anatomy, _moved(given, found)
    at, bone = np.unravel_index(found.strains.argmax(), found.strains.shape)
    if found.strains[at, bone] > OVERSTRAINED:
        yield (
            f'"{anatomy.skeleton.names[bone]}" needs {found.strains[at, bone]:.1f} times the '
            f"strength of a fit adult at frame {frames[at]:.0f}."
        )
    if moved.max() > FAR * anatomy.size:
        yield f"The body had to move far, most at frame {frames[moved.argmax()]:.0f}: look at it."
    if len(unseen := runs(found.left.support.unseen & found.chosen)):
        first, stop = unseen[np.diff(unseen).argmax()]
        yield (
            f"The body sits, lies, hangs or floats in {counted(len(unseen), 'place')}, longest in "
            f"frames {frames[first]:.0f} to {frames[stop - 1]:.0f}, and was left as it is there."
        )
    if not settings.world.is_life_size(anatomy):
        leg = given.scene.length(LEG * anatomy.size)
        yield f"The rig's legs are {leg} long, so it was taken for an adult in other units."
