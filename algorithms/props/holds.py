"""When a hand holds a prop, or a body wears it: it is near, and the two move as one."""

import numpy as np

from ..numerics.arrays import Array, length, runs
from ..numerics.filters import blur
from .paths import Carriers, Path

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
RIVAL = 2.0  # times the slip of the firmest other carrier, from which a hand only travels along
FIRM = np.array([0.02, 0.005])  # a speed and a distance of slip that never count against it
SHAFT = 3.0  # times its width, from which a prop is long, and a hand may slide along it


def find_holds(prop: Path, box: Array | None, body: Carriers) -> Array:
    """(frames, hands) bool. `box` (2, 3) has the lowest and the highest corner, in its axes.

    A walker's free hand also travels with a prop, be that worn or in the other hand. It is told by
    slipping much more than whatever does carry the prop.
    """
    rate, size, shortest = body.rate, body.size, max(SHORTEST * body.rate, 2)

    def calm(path: Path) -> Array:
        return blur(path.places, BLUR * rate, "held") / size

    held, places = np.zeros((len(prop), len(body.palms)), bool), calm(prop)
    on_prop = [calm(prop.inverse() @ palm) for palm in body.palms]
    near = [_is_near(each, None if box is None else box / size) for each in on_prop]
    if not any(each.sum() >= shortest for each in near):
        return held
    # A ball may be tracked without its spin, and a hand without its turn: either view will do.
    in_hand = [calm(palm.inverse() @ prop) for palm in body.palms]
    extent = np.ones(3) if box is None else np.ptp(box, axis=0)
    across = extent <= SHAFT * np.median(extent)
    worn = [calm(bone.inverse() @ prop) for bone in body.trunk]

    def is_firm(side: int, span: slice) -> bool:
        own, other = ([on_prop[at] * across, in_hand[at]] for at in (side, 1 - side))
        rivals = worn + other * bool(near[1 - side][span].mean() > 0.5)
        least = [np.min([_slip(e[span], rate) for e in each], axis=0) for each in (own, rivals)]
        return bool((least[0] < RIVAL * least[1] + FIRM).all())

    for side, hand in enumerate(map(calm, body.palms)):
        allowed = SLIP + LAG * _speeds(hand, rate)
        for grip in (on_prop[side], in_hand[side]):
            steady = near[side] & (_speeds(grip, rate) < allowed)
            for first, stop in runs(_joined(steady, grip, rate)):
                first, stop = _widened(first, stop, grip, round(2 * BLUR * rate))
                span = slice(first, stop)
                first += _approach(places[span], hand[span])
                stop -= _approach(places[span][::-1], hand[span][::-1])
                if stop - first < shortest:
                    continue
                span = slice(first, stop)
                travel = min(_deviation(places[span]), _deviation(hand[span]))
                is_carried = travel > max(TRAVEL, _deviation(grip[span]) / LOOSE)
                held[span, side] |= is_carried and is_firm(side, span)
    return held


def find_worn(prop: Path, held: Array, body: Carriers) -> Array:
    """(frames,) bool: where no hand holds it, and it travels on the body, as in a sheath."""
    worn, spread = np.zeros(len(prop), bool), BLUR * body.rate
    for first, stop in runs(np.asarray(~held.any(axis=1))):
        own = prop[first:stop]
        travel = _deviation(own.places) / body.size
        for bone in body.trunk if travel > TRAVEL and len(own) > SHORTEST * body.rate else ():
            on_bone = blur((bone[first:stop].inverse() @ own).places, spread, "held") / body.size
            is_near = np.median(length(on_bone)) < NEAR_ORIGIN
            worn[first:stop] |= is_near and _deviation(on_bone) < min(REGRIP, LOOSE * travel)
    return worn


def _slip(grip: Array, rate: float) -> Array:
    """Its usual speed, and its usual distance from its usual place."""
    return np.median([_speeds(grip, rate), length(grip - np.median(grip, axis=0))], axis=1)


def _is_near(palm: Array, box: Array | None) -> Array:
    if box is None:
        return length(palm) < NEAR_ORIGIN
    return length(palm - palm.clip(*box)) < NEAR_SHAPE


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
