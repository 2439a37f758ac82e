"""A take in overlapping stretches, so that time and memory are linear in its length."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Array, ease

LONGEST = 24.0  # seconds
REACH = 0.75  # seconds past each seam
FEWEST_REACH = 8  # samples
SOFT_END = 0.25  # seconds over which smoothing fades in at each end of a span


@dataclass(frozen=True)
class Stretch:
    """Samples `first` to `stop` are worked on; from `seam` on, they replace the stretch before."""

    first: int
    seam: int
    stop: int

    @property
    def samples(self) -> slice:
        return slice(self.first, self.stop)

    def fade_in(self) -> Array:
        """Its share of each sample. It rises around the seam, well clear of both ends."""
        reach = self.seam - self.first
        if not reach:
            return np.ones(self.stop - self.first)
        return ease((np.arange(self.first, self.stop) - self.seam) / reach + 0.5)


def split(frames: int, breaks: Array, rate: float) -> list[Stretch]:
    """No stretch crosses a break."""
    reach = max(round(REACH * rate), FEWEST_REACH)
    longest = max(LONGEST * rate, 16 * reach)
    stretches = []
    for first, stop in pairwise([0, *breaks.tolist(), frames]):
        seams = np.linspace(first, stop, int(np.ceil((stop - first) / longest)) + 1).round()
        for seam, end in pairwise(seams.astype(int).tolist()):
            stretches.append(Stretch(max(seam - reach, first), seam, min(end + reach, stop)))
    return stretches


def span_weights(frames: int, rate: float, span: tuple[float, float] | None) -> Array:
    """How much of the smoothing each sample gets. An end of the take needs no fade."""
    if span is None:
        return np.ones(frames)
    times = np.arange(frames) / rate
    start = span[0] if span[0] > 1e-9 else -np.inf
    end = span[1] if span[1] < times[-1] - 1e-9 else np.inf
    soft = max(min(SOFT_END, (span[1] - span[0]) / 4), 1e-9)
    return ease((np.minimum(times - start, end - times) - 1e-9) / soft)
