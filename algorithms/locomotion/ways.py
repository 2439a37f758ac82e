"""Lines on the ground, read by distance. Lengths are in sizes."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, clamped
from ..numerics.filters import averaged, blur, running

SPACING = 0.05
FINE = 0.12  # the blur that every line gets
ROUNDING = 0.2  # the blur of one round on a tight corner
ROUNDS = 16
TURN_BLUR = 0.15  # on the heading
HAIRPIN = 0.45  # the least share of its length that rounding leaves to a stretch


@dataclass(frozen=True, eq=False)
class Way:
    distances: Array
    places: Array  # complex
    headings: Array

    @classmethod
    def arc(cls, place: complex, heading: float, curvature: float, length: float) -> "Way":
        distances = np.arange(0, length + SPACING, SPACING)
        turns = curvature * distances
        chords = distances * np.sinc(turns / (2 * np.pi)) * np.exp(1j * (heading + turns / 2))
        return cls(distances, place + chords, heading + turns)

    @property
    def length(self) -> float:
        return float(self.distances[-1])

    def heading(self, distances: Array | float) -> Array:
        return np.asarray(np.interp(distances, self.distances, self.headings))

    def place(self, distances: Array) -> Array:
        """It goes straight on beyond its ends."""
        inside = clamped(distances, 0, self.length)
        # From the nearest point along an arc: a polygon's corners would show as jolts.
        after = np.searchsorted(self.distances[1:-1], inside, "right") + 1
        span = self.distances[after] - self.distances[after - 1]
        u = (inside - self.distances[after - 1]) / span
        turn = self.headings[after] - self.headings[after - 1]
        chord = self.places[after] - self.places[after - 1]
        places = self.places[after - 1] + chord * u * (1 - 0.5j * turn * (1 - u))
        return places + (distances - inside) * np.exp(1j * self.heading(inside))

    def curvatures(self, stretch: float) -> Array:
        """The turn per length at each point, over a `stretch` around it."""
        before, after = (self.heading(self.distances + side * stretch / 2) for side in (-1, 1))
        return (after - before) / stretch


def measured(places: Array) -> Array:
    """The distance along a polygon to each of its points."""
    return np.r_[0, np.cumsum(np.abs(np.diff(places)))]


def rounded(places: Array, curvature: float) -> tuple[Way, Array]:
    """The polygon with corners no tighter than `curvature`, and how far along it each point is."""
    along = measured(places)
    even = np.linspace(0, along[-1], max(round(along[-1] / SPACING), 2) + 1)
    line = _blurred(np.interp(even, along, places), FINE)
    for _ in range(ROUNDS):
        chords = np.diff(line)
        bends = np.abs(np.angle(chords[1:] * chords[:-1].conj()))
        excess = np.pad(bends / (curvature * np.abs(chords[1:]) + 1e-12) - 1, 1).clip(0, 0.2) / 0.2
        if not excess.any():
            break
        reach = ROUNDING / SPACING
        share = averaged(running(excess, round(4 * reach)).max(axis=-1), 1.5 * reach)
        line = line + share * (_blurred(line, ROUNDING) - line)
    distances = np.r_[0, np.cumsum(np.maximum(np.abs(np.diff(line)), HAIRPIN * np.diff(even)))]
    headings = averaged(np.unwrap(np.angle(np.gradient(line))), TURN_BLUR / SPACING)
    return Way(distances, line, headings), np.interp(along, even, distances)


def _blurred(line: Array, deviation: float) -> Array:
    return blur(np.c_[line.real, line.imag], deviation / SPACING) @ np.array([1, 1j])
