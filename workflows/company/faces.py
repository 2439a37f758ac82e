"""Smoothing the shape keys of a face."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import FCurve

from ...algorithms.faces.noise import find_noise
from ...algorithms.faces.smoothing import CLEAN, smooth_key
from ...algorithms.motion.limits import SLOWEST_CAPTURE
from ...algorithms.numerics.arrays import Array
from ...algorithms.smoothing.stretches import span_weights
from ...scene import accompanying, keys
from ...scene.company import Member
from ...scene.playback import Address
from ...scene.timing import find_timing

Known = dict[object, Array]  # smoothed values, by what they were made from


@dataclass(frozen=True)
class Smoothing:
    strength: float
    frames: tuple[float, float] | None = None  # the first and the last; None is all


@dataclass(frozen=True, eq=False)
class Key:
    """A captured shape key, at its own samples."""

    address: Address
    frames: Array
    values: Array
    rate: float
    limits: tuple[float, float]

    @property
    def is_noisy(self) -> bool:
        low, high = self.limits
        is_broken = not np.isfinite(self.values).all()
        return is_broken or find_noise(self.values, low, high) > CLEAN * (high - low)

    def smoothed(self, smoothings: Sequence[Smoothing], known: Known) -> Array:
        values = self.values
        for each in smoothings:
            seconds = np.arange(len(values)) / self.rate
            ends = np.interp(each.frames or (-np.inf, np.inf), self.frames, seconds).tolist()
            shares = span_weights(len(values), self.rate, (ends[0], ends[1])) * (ends[1] > ends[0])
            facts = hashlib.sha1(values.tobytes()).digest(), self.rate, self.limits, each.strength
            if facts not in known:
                known[facts] = smooth_key(values, self.rate, *self.limits, each.strength)[0]
            smooth = known[facts]
            values = np.where(np.isfinite(values), values + shares * (smooth - values), smooth)
        return values


def captured_keys(member: Member, fps: float) -> Iterator[Key]:
    """An animator's sparse keys have no noise, and are left out."""
    ranges = accompanying.shape_ranges(member)
    for curve in member.slot.curves() if member.slot else ():
        if curve.data_path in ranges and keys.is_playing(curve) and _is_dense(curve, fps):
            found, timing = keys.read_keys(curve), find_timing([curve], fps)
            frames, values = found.astype(float).T
            step = float(np.median(np.diff(frames)))
            # Exporters leave out the keys of a hold. A phone's uneven keys are its samples.
            if timing.step > 0.75 * step and timing.count > 1.1 * len(found):
                frames, values = timing.frames(), keys.sample(curve, found, timing.frames())
            rate, address = fps / step, (curve.data_path, curve.array_index)
            yield Key(address, frames, values, rate, ranges[curve.data_path])


def _is_dense(curve: FCurve, fps: float) -> bool:
    steps = np.diff(keys.read_keys(curve)[:, 0])
    return len(steps) > 8 and bool(0 < np.median(steps) <= 1.01 * fps / SLOWEST_CAPTURE)


def changed(
    captured: Iterable[Key], smoothings: Sequence[Smoothing], known: Known
) -> list[tuple[Key, Array]]:
    """The keys that have noise, each with its new values."""
    found = ((key, key.smoothed(smoothings, known)) for key in (captured if smoothings else ()))
    return [(key, values) for key, values in found if not np.array_equal(values, key.values)]


def write(member: Member, changed: Sequence[tuple[Key, Array]]) -> None:
    """Into a copy. Modifiers stay, as they do on a body."""
    for key, values in changed:
        keys.write_keys(member.slot.curve(*key.address, ""), key.frames, values)
