"""Choosing the stretches of a take that are rebalanced."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import cycles
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, runs
from ..numerics.filters import running
from ..numerics.progress import Progress, stage
from .balance import Balance
from .performer import FEWEST, SHORTEST, performances
from .rebalance import FADE, Rebalancer, faded

REACH = 1.2  # seconds before and after a fault that may change; about two steps
LASTING = 1.0  # seconds over which a fault on the ground is averaged
FORCE_PER_SIZE = 2.0  # weights that are tolerated for each size of tolerance
REPEATS = 2.0  # seconds of a loop's own repeats that are solved on each side of it


@dataclass(frozen=True, eq=False)
class Mender:
    rebalancer: Rebalancer
    tolerance: float  # sizes

    def mended(
        self, motion: Motion, planted: Array, chosen: Array, forced: Array, progress: Progress
    ) -> Motion:
        """Around the faults among the `chosen` frames, and around those that are `forced`."""
        performer, rate = self.rebalancer.performer, motion.rate
        carried = carried_in(chosen, rate)
        balance = performer.measured(motion, planted, carried).within(chosen)
        needed = forced | self._faulty(balance)
        near = running(needed, round(REACH * rate)).any(axis=-1) & chosen & ~balance.support.unseen
        stretches = [
            (start + first, start + stop, (first > 0, start + stop < end))
            for start, end in performances(motion, performer.anatomy)
            for first, stop in runs(near[start:end]).tolist()
            if stop - first >= max(SHORTEST * rate, FEWEST) and needed[start:end][first:stop].any()
        ]
        parts: list[Motion] = []
        done, shares = 0, np.r_[0, np.cumsum(near)] / max(near.sum(), 1)
        for first, stop, held in stretches:
            own, told = slice(first, stop), stage(progress, shares[first], shares[stop])
            given = motion.cut(first, stop), balance.support.at(np.arange(first, stop), rate)
            part = self.rebalancer.rebalanced(*given, planted[own], carried[own], held, told)
            parts += [motion.cut(done, first), part]
            done = stop
        return concatenate([*parts, motion.cut(done)]) if parts else motion

    def mended_loop(
        self, loop: Motion, planted: Array, forced: Array, progress: Progress
    ) -> Motion:
        """So that it stays a loop, with the same stride."""
        whole, samples = cycles.unrolled(loop)
        period, margin = len(loop) - 1, int(REPEATS * loop.rate)
        before = len(whole) // period // 2
        first, stop = before * period - margin, (before + 1) * period + margin + 1
        given, own = whole.cut(first, stop), samples[first:stop]
        result = self.mended(given, planted[own], np.ones(len(own), bool), forced[own], progress)
        if result is given:
            return loop
        result = replace(result.cut(margin, margin + len(loop)), start=loop.start)
        shifts = result.translations - given.translations[margin : margin + len(loop)]
        shifts -= np.linspace(0, 1, len(loop))[:, None, None] * (shifts[-1] - shifts[0])
        result = replace(result, translations=loop.translations + shifts)
        return cycles.closed(result, list(range(len(loop.skeleton))))

    def _faulty(self, balance: Balance) -> Array:
        outside, force = balance.lasting(LASTING)
        faulty = np.maximum(outside, force / FORCE_PER_SIZE) > self.tolerance + 1e-9
        for flight in balance.flights:
            faulty[flight.first : flight.stop] |= not flight.is_free
        return faulty


def carried_in(chosen: Array, rate: float) -> Array:
    """(frames,): the share of the loads, which are taken up and set down within the range."""
    first, stop = runs(chosen)[0]
    carried = np.zeros(len(chosen))
    carried[first:stop] = faded(stop - first, (first > 0, stop < len(chosen)), 2 * FADE * rate)
    return carried
