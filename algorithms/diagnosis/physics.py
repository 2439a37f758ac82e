"""Flights that are no free fall, and poses in which a body would fall over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, unit
from ..physics.balance import Balance
from ..physics.performer import FEWEST, Performer
from ..physics.support import resting
from ..physics.world import World
from .findings import Finding, Kind, distance_text, stretches

RATE = 30.0  # samples a second that are looked at, at least
# In the units of `physics.dynamics`. Fitted on the training corpus: its takes that go beyond these
# are mostly at a wrong rate, or use a prop.
OFF_ARC, OFF_FALL = 0.05, 0.3
SPIN_CHANGE, SPIN_SHARE = 1.0, 0.5
OUTSIDE, FORCE = 0.1, 0.15
LASTING = 2.0  # seconds over which those two are averaged
BEST_GRIP = 1.2  # rubber on a track
NEAR = 0.3  # seconds around another fault, in which the forces are that fault's
SHORTEST = 0.2  # seconds
PAUSE = 1.0  # seconds within which a fault that comes back is the same finding
OTHER_FAULTS = (Kind.POP, Kind.TELEPORT, Kind.JITTER, Kind.SLIDE)


def find_impossible_physics(
    motion: Motion, anatomy: Anatomy, planted: Array, metres: float, others: Sequence[Finding]
) -> list[Finding]:
    """Of a biped, in a world whose unit has that many `metres`."""
    step, margin = max(int(motion.rate / RATE + 1e-6), 1), round(NEAR * motion.rate)
    clear = np.ones(len(motion), bool)
    for each in (each for each in others if each.kind in OTHER_FAULTS):
        clear[max(each.first - margin, 0) : each.stop + margin] = False
    thin, planted, clear = motion.cut(0, None, step), planted[::step], clear[::step]
    if not clear.any() or len(thin) < FEWEST:
        return []
    world = World(unit=metres, friction=BEST_GRIP)
    performer = Performer.of(thin, anatomy, planted, world)
    anatomy, balance = performer.anatomy, performer.measured(thin, planted).within(clear)
    found, size = list(_flights(balance, anatomy, world)), metres * anatomy.size
    if any(_falls(balance, anatomy, size)):
        found += _falls(balance.within(~_may_lean(thin, anatomy, balance)), anatomy, size)
    return [replace(f, first=f.first * step, stop=min(f.stop * step, len(motion))) for f in found]


def _flights(balance: Balance, anatomy: Anatomy, world: World) -> Iterator[Finding]:
    metres = world.unit * anatomy.size
    for flight in balance.flights:
        spin = flight.spin_change / max(SPIN_CHANGE, SPIN_SHARE * flight.spin)
        severity, off = flight.off_arc / OFF_ARC, flight.off_arc * metres
        if severity > 1 and abs(flight.fall - 1) > OFF_FALL:
            text = f"In the air the body falls at {max(flight.fall, 0):.0%} of gravity"
        elif severity > 1.5:
            text = f"In the air the body is {distance_text(off)} off the arc of a free fall"
        elif spin > 1:
            text, severity = "In the air the body changes its spin, with nothing to push on", spin
        else:
            continue
        span = flight.first, flight.stop
        yield Finding(Kind.IMPOSSIBLE_FLIGHT, *span, anatomy.hips, off, severity, text)


def _falls(balance: Balance, anatomy: Anatomy, metres: float) -> Iterator[Finding]:
    (outside, force), rate = balance.lasting(LASTING), balance.support.rate
    severities = np.maximum(outside / OUTSIDE, force / FORCE)
    for first, stop in stretches(severities > 1, PAUSE * rate, SHORTEST * rate):
        worst = first + int(severities[first:stop].argmax())
        off = float(np.percentile(balance.outside[first:stop], 75)) * metres
        text = f"The body would fall over: its weight bears {distance_text(off)} beyond the feet"
        if force[worst] > FORCE:
            text = "The feet would slip or lift off: they cannot move the body so"
        severity = float(severities[worst])
        yield Finding(Kind.OFF_BALANCE, first, stop, anatomy.hips, off, severity, text)


def _may_lean(motion: Motion, anatomy: Anatomy, balance: Balance) -> Array:
    """(frames,): whether a hand rests out there where the weight bears, as on a table or a rail."""
    if not anatomy.arms:
        return np.zeros(len(motion), bool)
    poses, feet = forward(motion), balance.support.soles.mean(axis=(1, 2))
    hands = np.stack([arm.points(poses)[:, 2] for arm in anatomy.arms], axis=1) / anatomy.size
    way = balance.pressed - feet
    way = unit(way - np.outer(way @ anatomy.up, anatomy.up))
    beyond = dot(hands - balance.pressed[:, None], way[:, None]) > OUTSIDE
    return np.asarray((resting(hands, motion.rate) & beyond).any(axis=1))
