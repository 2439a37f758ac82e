"""Few keys that keep every joint within a tolerance of where it was.

The components of a channel share their key times, so a bone's keys stand in columns.

1. Each curve's gain is measured on every frame: how far a unit of it can move a joint in the
   world. Nudging the curves finds it, so no rotation mode needs code of its own.
2. Each channel is thinned alone. Passes with a rising allowance remove the keys that are missed
   least, and the values and slopes of the rest are fitted to all samples by least squares. This
   is knot removal, on cubic Hermite splines. The end keys keep their values and slopes.
3. The result is played through forward kinematics. At each peak of a joint's error that is above
   the tolerance, the error is split among the bones above the joint, and those that add most to
   it get a new key there. This repeats until no sample is off, which is what gives the guarantee.

Twist does not show in positions, so each bone's own rotation is also held to the angle that moves
a point at `FLESH` from it by the tolerance: about 3 degrees at 5 mm on a person, and at most 10.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ..body.anatomy import find_anatomy
from ..motion.errors import UserError
from ..motion.model import Motion
from ..numerics.arrays import Array, length
from ..numerics.progress import Progress, silent, stage
from .gauge import KINDS, Gauge, chunks
from .splines import Keys, every_sample
from .thinning import split, thin

Channel = tuple[int, str]
"""A bone's index, and "rotation", "translation" or "scale"."""
ToMotion = Callable[[Mapping[Channel, Array]], Motion]

FLESH = 0.08  # of the skeleton's size: the distance from a bone at which its twist is judged
LARGEST_TWIST = np.radians(10)  # however large the tolerance
# Thinning may use this many tolerances, as it assumes the worst lever and no refit. From 2 to 4,
# the number of keys that are left in the end hardly changes.
OPTIMISM = 2.5
CONSTANT = 1e-4  # of the tolerance: a curve that does less holds nothing but rounding errors
NUDGE = 1e-4  # the change of a curve by which its effect is measured
FLOAT32 = float(np.finfo(np.float32).eps)


@dataclass(frozen=True, eq=False)
class _Fit:
    """The curves of one channel that are not constant."""

    moving: Array  # their indices
    dense: Keys
    keys: Keys


def reduce_keys(
    curves: Mapping[Channel, Array],
    to_motion: ToMotion,
    tolerance: float,
    progress: Progress = silent,
) -> dict[Channel, tuple[Keys, ...]]:
    """The keys of each component of `curves` (frames, 3 or 4). `tolerance` is in world units."""
    check_tolerance(tolerance)
    if not all(np.isfinite(values).all() for values in curves.values()):
        raise UserError("Some keys have no valid value: run Smooth first, which repairs them")
    if not curves:
        return {}
    curves = {channel: np.asarray(values, float) for channel, values in curves.items()}
    original = to_motion(curves)
    size = find_anatomy(original).size
    radius = max(FLESH * size, tolerance / LARGEST_TWIST)
    gauges = {}
    for first, part in chunks(original):
        progress(0.05 * first / len(original))
        gauges[first] = Gauge(part, radius)
    limit = _limit(gauges, tolerance, size)

    fits = {}
    gains = _gains(curves, to_motion, gauges, stage(progress, 0.05, 0.1))
    for done, (channel, values) in enumerate(curves.items()):
        progress(0.1 + 0.4 * done / len(curves))
        moving = np.flatnonzero(np.ptp(values, axis=0) * gains[channel].max() > CONSTANT * limit)
        if len(moving):
            dense = every_sample(np.ascontiguousarray(values.T[moving]))
            fits[channel] = _Fit(
                moving, dense, thin(dense, gains[channel][moving] / (OPTIMISM * limit))
            )
    fits = _mended(curves, fits, to_motion, gauges, limit, stage(progress, 0.5, 1))
    progress(1.0)
    return {channel: _components(values, fits.get(channel)) for channel, values in curves.items()}


def check_tolerance(tolerance: float) -> None:
    if not 0 < tolerance < np.inf:
        raise UserError("The tolerance must be a distance above zero: try 5 mm")


def _limit(gauges: Mapping[int, Gauge], tolerance: float, size: float) -> float:
    """The tolerance, less what single precision does to values and to the times of handles."""
    farthest = max(np.abs(gauge.points).max() for gauge in gauges.values())
    steps = np.concatenate(
        [length(np.diff(g.points, axis=0, prepend=g.points[:1])).max(1) for g in gauges.values()]
    )
    # A jump gets a key on either side, where timing is exact, so the largest steps do not count.
    rounding = FLOAT32 * (4 * farthest + 32 * size + len(steps) * np.percentile(steps, 99))
    return float(max(0.995 * tolerance - rounding, tolerance / 2))


def _gains(
    curves: Mapping[Channel, Array],
    to_motion: ToMotion,
    gauges: Mapping[int, Gauge],
    progress: Progress,
) -> dict[Channel, Array]:
    """(components, frames): how far a point moves at most for a unit of each curve."""
    gains = {channel: np.empty(values.T.shape) for channel, values in curves.items()}
    count = max(map(len, gains.values()))
    for component in range(count):
        progress(component / count)
        nudged = {c: v + NUDGE * (np.arange(v.shape[1]) == component) for c, v in curves.items()}
        effects = np.concatenate(
            [
                gauges[i].own_changes(part) * gauges[i].levers
                for i, part in chunks(to_motion(nudged))
            ]
        )
        for (bone, kind), gain in gains.items():
            gain[component : component + 1] = effects[:, bone, KINDS.index(kind)] / NUDGE
    return gains


def _mended(
    curves: Mapping[Channel, Array],
    fits: Mapping[Channel, _Fit],
    to_motion: ToMotion,
    gauges: Mapping[int, Gauge],
    limit: float,
    progress: Progress,
) -> dict[Channel, _Fit]:
    """Adds keys until the motion that they play is within the limit."""
    fits = dict(fits)
    played = {channel: _play(values, fits.get(channel)) for channel, values in curves.items()}
    left, grown = 1.0, True
    while grown:
        found = []
        for first, part in chunks(to_motion(played)):
            progress(1 - left)
            found.append(gauges[first].culprits(part, limit) + np.array([first, 0, 0]))
        frames, bones, kinds = np.vstack(found).T
        left, grown = 0.8 * left, False
        for channel, old in fits.items():
            blamed = frames[(bones == channel[0]) & (kinds == KINDS.index(channel[1]))]
            if len(blamed):
                progress(1 - left)
                fits[channel] = new = _Fit(
                    old.moving, old.dense, split(old.dense, old.keys, blamed)
                )
                played[channel] = _play(curves[channel], new)
                grown |= len(new.keys) > len(old.keys)
    return fits


def _play(values: Array, fit: _Fit | None) -> Array:
    played = np.tile(values[0], (len(values), 1))
    if fit:
        played[:, fit.moving] = fit.keys.evaluate(len(values)).T
    return played


def _components(values: Array, fit: _Fit | None) -> tuple[Keys, ...]:
    result = [Keys(np.zeros(1, int), np.array([value]), np.zeros(1)) for value in values[0]]
    if fit:
        for row, component in enumerate(fit.moving):
            result[component] = Keys(fit.keys.samples, fit.keys.values[row], fit.keys.slopes[row])
    return tuple(result)
