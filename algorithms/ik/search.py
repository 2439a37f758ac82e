"""Damped Gauss-Newton steps towards the least change: for each frame, or as a spline over time.

The goals start soft and are tightened, so that the joints share the work by their stiffness.
No step is ever rejected, which keeps the result continuous from one frame to the next.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, ease, length, runs
from ..numerics.banded import difference_band, solve_banded
from ..numerics.progress import Progress
from .problem import Problem

SOFTEST = 8.0  # the heaviest goal's weight in the first step
DAMPING = 0.6  # times the strain on a joint
LONGEST_STEP = 0.5  # radians or sizes
SETTLED = 3e-4  # a step after which no other is needed
CHUNK = 512  # frames that are solved at once
PIECE_SECONDS = 20.0  # a longer stretch is solved in pieces, which overlap and are blended
OVERLAP = 12.0  # times the smoothing
TENSION = 1.0  # the cost of the change's speed; with less than 2 it may swing back a little
ORDER = 4  # knots that shape one sample of a cubic B-spline
LONG_SECONDS = 10.0  # of motion that may change, from which it is solved coarsely


@dataclass(frozen=True)
class Effort:
    tightening: float  # of the goals, from step to step
    steps: int  # at most, at full weight
    knot_seconds: float
    sample_rate: float  # a second, at least, at which a spline is held to its goals


FINE = Effort(1.8, 16, 1 / 15, 30.0)
COARSE = Effort(3.5, 3, 1 / 8, 15.0)  # the least that still met a ceiling over 86_02 to 2 mm


def _firmness(problem: Problem, effort: Effort = FINE) -> Iterator[float]:
    firmness = SOFTEST / max(problem.weights.max(), SOFTEST)
    while firmness < 1:
        yield firmness
        firmness *= effort.tightening
    yield from [1.0] * effort.steps


def _damping(strains: Array) -> Array:
    return DAMPING * np.repeat(length(strains), 3, axis=1)


def _shortened(steps: Array) -> Array:
    return steps / np.maximum(np.abs(steps).max(axis=1, keepdims=True) / LONGEST_STEP, 1)


def frame_by_frame(problem: Problem, movable: Array, progress: Progress) -> Array:
    change = np.zeros((len(movable), problem.width))
    asked = np.flatnonzero(movable & problem.weights.any(axis=0))
    for first in range(0, len(asked), CHUNK):
        frames = asked[first : first + CHUNK]
        for firmness in _firmness(problem):
            progress(first / len(asked))
            hessians, gradients, strains = problem.linearised(frames, change[frames], firmness)
            np.einsum("fii->fi", hessians)[:] += _damping(strains)
            gradients += change[frames] @ problem.stiffness
            steps = np.linalg.solve(hessians + problem.stiffness, -gradients[..., None])[..., 0]
            change[frames] += _shortened(steps)
            if firmness == 1:
                frames = frames[np.abs(steps).max(axis=1) > SETTLED]
            if not len(frames):
                break
    return change


def over_time(problem: Problem, movable: Array, smoothing: float, progress: Progress) -> Array:
    rate, done = problem.motion.rate, 0
    change = np.zeros((len(movable), problem.width))
    overlap = max(round(OVERLAP * smoothing * rate), 2)
    hop = max(round(PIECE_SECONDS * rate), overlap)
    effort = COARSE if movable.sum() > LONG_SECONDS * rate else FINE
    for first, stop in runs(movable):
        for start in range(first, max(stop - overlap, first + 1), hop):
            frames = np.arange(start, min(start + hop + overlap, stop))
            held = (0 < start == first, frames[-1] + 1 == stop < len(movable))
            # Each piece is wrong near a free end, so only the middle of an overlap blends.
            share = ease(3 * (frames - start) / overlap - 1) if start > first else np.ones(1)
            for fraction, piece in _spline_steps(problem, frames, held, smoothing, effort):
                progress(min((done + fraction * min(hop, len(frames))) / movable.sum(), 1))
                found = piece
            change[frames] += share[:, None] * (found - change[frames])
            done += min(hop, len(frames))
    return change


def _spline_steps(
    problem: Problem, frames: Array, held: tuple[bool, bool], smoothing: float, effort: Effort
) -> Iterator[tuple[float, Array]]:
    """How far the search is, and the change so far. A `held` end fades to no change."""
    rate, width = problem.motion.rate, problem.width
    spans = max(round((len(frames) - 1) / max(rate * effort.knot_seconds, 1)), 1)
    places = np.linspace(0, spans, len(frames))
    knot = np.minimum(places.astype(int), spans - 1)
    basis, shaping = _basis(places - knot), knot[:, None] + np.arange(ORDER)

    stride = max(int(rate / effort.sample_rate + 1e-6), 1)
    holds = problem.weights[:, frames] > 0
    within = np.roll(holds, 1, axis=1) & np.roll(holds, -1, axis=1)
    edges = np.asarray((holds & ~within).any(axis=0))
    edges[::stride] = edges[-1] = True
    samples = np.flatnonzero(edges)
    bounds = np.searchsorted(knot[samples], np.arange(spans + 1))
    spacing = max(len(frames) - 1, 1) / rate / spans
    penalty = _roughness(spans + ORDER - 1, smoothing / spacing) * (spacing * rate / stride)
    free = slice(ORDER - 1 if held[0] else 0, 1 - ORDER if held[1] else None)

    def read(knots: Array, at: Array | slice) -> Array:
        return np.einsum("fk,fkn->fn", basis[at], knots[shaping[at]])

    knots, schedule = np.zeros((len(penalty), width)), list(_firmness(problem, effort))
    for done, firmness in enumerate(schedule, 1):
        change = read(knots, samples)
        hessians, gradients, strains = problem.linearised(frames[samples], change, firmness)
        band = penalty[:, None, :, None] * problem.stiffness[:, None]
        right = -_band_product(penalty, knots) @ problem.stiffness
        strain = np.zeros((len(knots), width * 3))
        for span in range(spans):
            inside = slice(bounds[span], bounds[span + 1])
            shapes = basis[samples[inside]]
            right[span : span + ORDER] -= shapes.T @ gradients[inside]
            strain[span : span + ORDER] += shapes.T @ strains[inside].reshape(-1, width * 3)
            products = (shapes[:, :, None] * shapes[:, None]).reshape(-1, ORDER**2)
            blocks = products.T @ hessians[inside].reshape(-1, width**2)
            for row, block in enumerate(blocks.reshape(ORDER, ORDER, width, width)):
                band[span + row, :, : ORDER - row] += block[row:].swapaxes(0, 1)
        np.einsum("kii->ki", band[:, :, 0])[:] += _damping(strain.reshape(len(knots), -1, 9))
        steps = np.zeros_like(knots)
        steps[free] = solve_banded(band[free].transpose(2, 0, 1, 3), right[free])
        knots += _shortened(steps)
        yield done / len(schedule), read(knots, slice(None))
        if np.abs(steps).max() < SETTLED * firmness**2:
            break


def _basis(t: Array) -> Array:
    s = 1 - t
    return np.stack([s**3, 4 - 3 * t * t * (1 + s), 4 - 3 * s * s * (1 + t), t**3], axis=1) / 6


def _roughness(count: int, spread: float) -> Array:
    """The upper band (count, ORDER) of the cost of the knots' size, speed and acceleration."""
    band = np.zeros((count, ORDER))
    for order, weight in enumerate((1, TENSION * spread**2, spread**4)):
        band[:, : order + 1] += difference_band(np.full(count - order, weight), order).T
    return band


def _band_product(band: Array, values: Array) -> Array:
    product = band[:, :1] * values
    for offset in range(1, ORDER):
        product[:-offset] += band[:-offset, offset, None] * values[offset:]
        product[offset:] += band[:-offset, offset, None] * values[:-offset]
    return product
