"""Choosing the key times of one channel."""

import numpy as np

from ..numerics.arrays import Array
from .splines import Keys, fit

# The error allowed in each pass, as a share of the last: the least needed keys go first.
PASSES = (0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0)
WORTHWHILE = 0.03  # the share of its keys that a pass must remove for the last one to be repeated


def thin(dense: Keys, gains: Array) -> Keys:
    """Removes keys while the curves' errors times `gains` (count, frames) stay within about 1."""
    keys = dense
    for allowed in PASSES:
        keys = _pass(dense, keys, gains / allowed)
    while True:
        count, keys = len(keys), _pass(dense, keys, gains)
        if len(keys) >= (1 - WORTHWHILE) * count:
            return keys


def _pass(dense: Keys, keys: Keys, gains: Array) -> Keys:
    count = len(keys)
    for first in (1, 2):
        # Without every other key, each interval shows what the loss of one key alone would cost.
        tried = np.arange(first, len(keys) - 1, 2)
        if len(tried):
            kept = np.ones(len(keys), bool)
            kept[tried] = False
            rest = keys.take(kept)
            errors = ((rest.evaluate(len(dense)) - dense.values) * gains) ** 2
            worst = np.maximum.reduceat(errors.sum(axis=0), rest.samples[:-1])
            kept[tried] = worst[tried - 1 - np.arange(len(tried))] > 1
            keys = keys.take(kept)
    return keys if len(keys) == count else fit(dense, keys.samples)


def split(dense: Keys, keys: Keys, frames: Array) -> Keys:
    """One more key in each interval that holds any of `frames`, as near to it as is useful."""
    samples, spans = keys.samples, np.diff(keys.samples)
    after = np.minimum(np.searchsorted(samples, frames, "right") - 1, len(spans) - 1)
    before = np.maximum(np.searchsorted(samples, frames, "left") - 1, 0)
    intervals, first = np.unique(np.where(spans[before] > spans[after], before, after), True)
    margin = (spans[intervals] + 1) // 3
    added = np.clip(frames[first], samples[intervals] + margin, samples[intervals + 1] - margin)
    return fit(dense, np.union1d(samples, added))
