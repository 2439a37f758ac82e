"""The keys with which one person plays the atlas: where to be, and what to show when."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..locomotion.analysis import RATE
from ..locomotion.obstacles import Heights, continued
from ..numerics.arrays import Array
from .atlas import Atlas
from .itineraries import Itinerary
from .repertoire import Graph

FADE = 0.5  # seconds between standing ready and idling
RUNG = 0.2  # of slope between the poses that are blended; a foot then misses by about a centimetre
RUNGS = 4
NOTICED = 0.02  # of a rung
FEEL = 0.3  # sizes around the body over which the slope is taken: about where the feet are
SIDES = (1, 1j, -1, -1j)

Keys = tuple[Array, Array]  # seconds and values, with straight lines between


@dataclass(frozen=True, eq=False)
class Cues:
    size: float
    times: Array
    places: Array  # (times, 3), in the world
    turns: Array  # (times,), from the atlas's heading
    spans: Array  # (moves, 2): the seconds at which each starts and ends
    samples: Array  # (moves, 2): the same in the atlas
    idling: Keys  # the idle's share
    phase: float  # of the idle at the start, from 0 to 1
    tempo: float  # of the idle
    slopes: dict[tuple[complex, int], Keys]  # the share of each rung towards each of `SIDES`
    unevenness: float  # the most by which the ground near the feet is off that slope
    astray: float  # the share of the way that is beside the ground

    @property
    def end(self) -> float:
        return float(self.times[-1])


def cues(
    itinerary: Itinerary, graph: Graph, atlas: Atlas, size: float, ground: Heights | None, seed: int
) -> Cues:
    """`size` is the person's over the character's."""
    spans, unit = itinerary.times, size * atlas.coding.anatomy.size
    times = np.r_[0, spans.ravel()]
    stops = np.arange(len(times)) // 2
    distinct = np.diff(times, prepend=-1) > 1e-6
    times, stops = times[distinct], stops[distinct]
    places, headings = itinerary.places[stops] * unit, itinerary.headings[stops]
    around = places + np.outer((0, *SIDES), np.exp(1j * headings)) * FEEL * unit
    found = ground(around.ravel()).reshape(around.shape) if ground else np.nan * around.real
    under = continued(found[0], atlas.coding.floor - atlas.coding.sole)
    _, ahead, left, behind, right = heights = np.where(np.isnan(found), under, found)
    rises = (ahead - behind + 1j * (left - right)) / (2 * FEEL * unit)
    middle = heights[1:].mean(axis=0)
    misses = np.abs([under - middle, (ahead + behind - left - right) / 4])
    shares = {
        (side, rung): np.clip((rises / side).real / RUNG - rung, 0, 1)
        for side in SIDES
        for rung in range(RUNGS)
    }
    firsts = atlas.firsts[itinerary.moves]
    random = np.random.default_rng([seed, 4])
    return Cues(
        size,
        times,
        np.c_[places.real, places.imag, (under + middle) / 2],
        headings - atlas.heading,
        spans,
        np.c_[firsts, firsts + (graph.durations[itinerary.moves] * RATE).round()],
        _idling(zip([-2 * FADE, *spans[:, 1]], [*spans[:, 0], np.inf], strict=True)),
        random.random(),
        random.uniform(0.9, 1.1),
        {key: (times, share) for key, share in shares.items() if share.max() > NOTICED},
        float(misses.max()),
        float(np.isnan(found[0]).mean()) if ground else 0.0,
    )


def _idling(waits: Iterable[tuple[float, float]]) -> Keys:
    """In a short wait, one only begins to idle."""
    keys = []
    for start, end in waits:
        fade = min(FADE, (end - start) / 2)
        if fade > FADE / 4:
            share = (fade / FADE) ** 2
            keys += [(start, 0.0), (start + fade * 0.99, share)]
            keys += [(end - fade * 0.99, share), (end, 0.0)] if end < np.inf else []
    times, shares = np.transpose(keys)
    return times, shares
