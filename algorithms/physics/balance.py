"""Measuring a motion against the laws: free fall in the air, and pushing feet on the ground.

Units are those of `dynamics`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, length, runs
from ..numerics.filters import blur, running_mean
from .dynamics import Body, centres, moments, pressure_centres, tipping_rows
from .support import SOLE, Support

BLUR = 0.033  # seconds; a low-pass at 4 Hz, as two derivatives magnify a capture's noise
DOUBT = 0.05  # seconds by which a contact may be off, or is spread by that blur
UNLOADED = 0.1  # weights on the feet, under which there is no centre of pressure to speak of
FORCE_NOISE = 0.05  # weights
SHORTEST_FLIGHT = 0.2  # seconds; a shorter one shows no curve
SLOW_TURN = 0.04  # sizes squared in the time of sqrt(size / g): an upright adult at 1 rad/s

# What counts as physical.
FALL, SPIN, SUPPORTED = 0.03, 0.1, 0.95
OFF_ARC = 0.01


@dataclass(frozen=True)
class Flight:
    first: int  # the half-open range of samples in the air
    stop: int
    fall: float  # in gravities, of the parabola that fits best
    off_arc: float  # the centre's furthest from a free fall between the same ends
    spin_change: float  # the angular momentum's furthest from its mean, in `SLOW_TURN`
    spin: float  # that mean

    @property
    def spin_error(self) -> float:
        """A share of the angular momentum, or of a slow turn's where there is hardly any."""
        return self.spin_change / max(self.spin, 1)

    @property
    def is_free(self) -> bool:
        return abs(self.fall - 1) <= FALL and self.spin_error <= SPIN and self.off_arc < OFF_ARC


@dataclass(frozen=True, eq=False)
class Balance:
    support: Support
    centres: Array  # (frames, 3), of mass
    force: Array  # (frames, 3), from the ground
    pressed: Array  # (frames, 3): the centre of pressure
    spins: Array  # (frames, 3): the angular momentum, in `SLOW_TURN`
    standing: Array  # (frames,): where the feet alone bear the body. Elsewhere the next three are 0
    outside: Array  # (frames,): how far the centre of pressure is from the support
    pulling: Array  # (frames,): the force with which the feet would have to hold on
    slipping: Array  # (frames,): the sideways force beyond what friction gives
    flights: tuple[Flight, ...]

    def lasting(self, seconds: float) -> tuple[Array, Array]:
        """`outside`, and the force that the ground cannot give, as far as they last that long.

        That is their mean over the time, or half their mean over a quarter of it. The first counts
        by the weight on the feet, as a light foot's centre of pressure is vague.
        """
        reach, weight = seconds * self.support.rate / 2, self.force @ self.support.up
        faults = np.c_[self.outside * weight.clip(0, 1), self.pulling + self.slipping]
        slow, brief = (running_mean(faults, round(each)) for each in (reach, reach / 4))
        outside, force = np.maximum(slow * (brief > slow / 2), brief / 2).T
        return outside, force

    @property
    def is_physical(self) -> bool:
        forced = self.pulling.any() or self.slipping.any()
        return self.supported >= SUPPORTED and not forced and all(f.is_free for f in self.flights)

    def within(self, chosen: Array) -> Balance:
        """With nothing judged outside these frames, nor a flight that is not all among them."""
        return replace(
            self,
            standing=self.standing & chosen,
            outside=self.outside * chosen,
            pulling=self.pulling * chosen,
            slipping=self.slipping * chosen,
            flights=tuple(f for f in self.flights if chosen[f.first : f.stop].all()),
        )

    @property
    def supported(self) -> float:
        """The share of the standing frames whose centre of pressure is in the support."""
        inside = self.outside[self.standing] == 0
        return float(inside.mean()) if inside.size else 1.0


def measure(
    places: Array,
    masses: Array,
    pieces: Sequence[tuple[int, int]],
    body: Body,
    support: Support,
    friction: float,
) -> Balance:
    """Of the body's particles. Only the `pieces`, which have no cut in them, are judged."""
    up, rate, path = body.up, support.rate, centres(places, masses)
    force, moment, spins = np.zeros((3, len(path), 3))
    known, sure, edge = *np.zeros((2, len(path)), bool), round(2 * BLUR * rate)
    for first, stop in pieces:
        own = slice(first, stop)
        levers, forces = places[own] - path[own, None], body.forces(places[own], masses[own], rate)
        momenta = masses[own, :, None] * np.gradient(levers, axis=0) * rate
        spins[own] = blur(moments(levers, momenta), BLUR * rate / 2, "mirrored")
        force[own] = blur(forces.sum(axis=1), BLUR * rate, "mirrored")
        moment[own] = blur(moments(levers, forces), BLUR * rate, "mirrored")
        known[first + 1 : stop] = sure[first + edge : stop - edge] = True
    spins /= SLOW_TURN * np.sqrt(body.fall)

    outward, ends = support.edges(support.bearing(DOUBT))
    rows = tipping_rows(outward, ends - path[:, None], up, SOLE)
    tipping = np.einsum("fei,fi->fe", rows, np.c_[force, moment]).max(axis=1)
    weight, standing = force @ up, support.touching.any(axis=1) & ~support.unseen & sure
    sideways = length(force - weight[:, None] * up)
    in_air = [
        (a, b)
        for a, b in runs(support.airborne & known).tolist()
        if b - a >= SHORTEST_FLIGHT * rate
    ]
    return Balance(
        support,
        path,
        force,
        pressure_centres(force, moment, path, support.ground, up),
        spins,
        standing,
        np.maximum(tipping, 0) / np.maximum(weight, UNLOADED) * (standing & (weight > UNLOADED)),
        np.maximum(-weight - FORCE_NOISE, 0) * standing,
        np.maximum(sideways - friction * np.maximum(weight, 0) - FORCE_NOISE, 0) * standing,
        tuple(_flight(a, b, path, spins, body, rate) for a, b in in_air if b - a > 2),
    )


def free_fall(start: Array, end: Array, count: int, body: Body, rate: float) -> Array:
    """(count, 3): the path between two places."""
    times = np.arange(count) / rate
    return np.linspace(start, end, count) + np.outer(times * times[::-1] / 2, body.fall * body.up)


def _flight(first: int, stop: int, path: Array, spins: Array, body: Body, rate: float) -> Flight:
    path, count = path[first:stop], stop - first
    curve = np.polyfit(np.arange(count) / rate, path @ body.up, 2)[0]
    off = length(path - free_fall(path[0], path[-1], count, body, rate)).max()
    edge = min(round(DOUBT * rate), (count - 1) // 2)
    spins = spins[first + edge : stop - edge]
    mean = spins.mean(axis=0)
    change = length(spins - mean).max()
    return Flight(first, stop, *map(float, (-2 * curve / body.fall, off, change, length(mean))))
