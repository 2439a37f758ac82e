"""When a hand holds a prop: it is near, and the two move as one."""

import numpy as np

from ..numerics.arrays import Array, length, runs
from ..numerics.filters import blur
from .paths import Path

# Set by eye on made-up props. Lengths are in sizes of the body, of which an adult's is 1.15 m.
BLUR = 0.08  # seconds, which takes the trackers' noise out of the speeds
NEAR_SHAPE = 0.15  # from the palm to the prop's bounding box
NEAR_ORIGIN = 0.5  # and to its origin, where it has no shape
SLIP = 0.2  # a second, at which a prop may shift in a still hand
LAG = 0.15  # of the hand's speed, which two trackers out of step add to that
PAUSE = 0.3  # seconds for which a grip may seem lost
REGRIP = 0.08  # by which it may have changed after such a pause
LYING = 0.01  # within which a prop has not moved
SHORTEST = 0.3  # seconds
TRAVEL = 0.08  # the least that a held prop moves, as a deviation: 0.3 m along a line
LOOSE = 0.3  # of that travel, the most by which the grip varies


def find_holds(prop: Path, box: Array | None, palms: list[Path], size: float, rate: float) -> Array:
    """(frames, hands) bool. `box` (2, 3) has the lowest and the highest corner, in its axes."""
    held = np.zeros((len(prop), len(palms)), bool)
    for side, palm in enumerate(palms):
        on_prop = blur((prop.inverse() @ palm).places, BLUR * rate, "held") / size
        if box is None:
            near = length(on_prop) < NEAR_ORIGIN
        else:
            near = length(on_prop - on_prop.clip(*(box / size))) < NEAR_SHAPE
        if near.sum() < max(SHORTEST * rate, 2):
            continue
        # A ball may be tracked without its spin, and a hand without its turn: either view will do.
        in_hand = blur((palm.inverse() @ prop).places, BLUR * rate, "held") / size
        hand, places = (blur(each.places, BLUR * rate, "held") / size for each in (palm, prop))
        allowed = SLIP + LAG * _speeds(hand, rate)
        for grip in (on_prop, in_hand):
            for first, stop in runs(_joined(near & (_speeds(grip, rate) < allowed), grip, rate)):
                first, stop = _widened(first, stop, grip, round(2 * BLUR * rate))
                span = slice(first, stop)
                first += _approach(places[span], hand[span])
                stop -= _approach(places[span][::-1], hand[span][::-1])
                if stop - first < max(SHORTEST * rate, 2):
                    continue
                travel = min(_deviation(places[first:stop]), _deviation(hand[first:stop]))
                is_carried = travel > max(TRAVEL, _deviation(grip[first:stop]) / LOOSE)
                held[first:stop, side] |= is_carried
    return held


def _widened(first: int, stop: int, grip: Array, reach: int) -> tuple[int, int]:
    """Gives back what the blur has taken off a hold's ends."""
    before = length(grip[max(first - reach, 0) : first][::-1] - grip[first]) < LYING * 2
    after = length(grip[stop : stop + reach] - grip[stop - 1]) < LYING * 2
    return first - int(before.cumprod().sum()), stop + int(after.cumprod().sum())


def _approach(prop: Array, hand: Array) -> int:
    """The samples at the start in which the prop lies still, unless the hand does too."""
    count = max(int(np.argmax(length(prop - prop[0]) > LYING)) - 1, 0)
    return count if length(hand[count] - hand[0]) > 2 * LYING else 0


def _speeds(places: Array, rate: float) -> Array:
    return rate * length(np.gradient(places, axis=0))


def _deviation(places: Array) -> float:
    return float(np.sqrt(places.var(axis=0).sum()))


def _joined(steady: Array, grip: Array, rate: float) -> Array:
    """A pop in either track does not end a hold. A toss and catch takes longer."""
    steady = steady.copy()
    for first, stop in runs(~steady):
        ends = grip[[max(first - 1, 0), min(stop, len(grip) - 1)]]
        if stop - first <= PAUSE * rate and length(ends[1] - ends[0]) < REGRIP:
            steady[first:stop] = True
    return steady
