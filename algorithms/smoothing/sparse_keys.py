"""A take with a key on every few frames: the keys are its samples, the rest is interpolation."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, length, unit
from ..numerics.filters import running


def key_grid(unkeyed: Array | None) -> range | None:
    """The keyed samples, if `unkeyed` (frames, bones) leaves only every second, third, ... one."""
    if unkeyed is None or len(keyed := np.flatnonzero(~unkeyed.any(axis=1))) < 3:
        return None
    step = int(keyed[1] - keyed[0])
    grid = range(int(keyed[0]) % step, len(unkeyed), step)
    return grid if step > 1 and np.array_equal(keyed, grid) else None


def through_keys(motion: Motion, grid: range, keys: Motion, allowed: Array) -> Motion:
    """`motion` with other poses on its keys, and the frames between them following.

    Only the `allowed` (frames,) samples change.
    """
    quats = rotations.continuous(keys.rotations)
    guide = interpolate(quats, _positions(len(motion), grid))
    signs = np.where(np.einsum("fbi,fbi->fb", motion.rotations, guide) < 0, -1, 1)[..., None]
    turn = signs * _change(signs * motion.rotations, grid, quats) * allowed[:, None, None]
    shift = _change(motion.translations, grid, keys.translations) * allowed[:, None, None]
    turned = np.where(turn.any(axis=2)[..., None], unit(motion.rotations + turn), motion.rotations)
    return replace(motion, rotations=turned, translations=motion.translations + shift)


def _positions(frames: int, grid: range) -> Array:
    return (np.arange(frames) - grid.start) / grid.step


def _change(values: Array, grid: range, keys: Array) -> Array:
    """A spline through the keys' changes.

    The curves also have a shape of their own between keys, which comes from their interpolation.
    It stays where the keys stay, and goes where they move by as much: it was the spike's, then.
    """
    positions, old = _positions(len(values), grid), values[grid.start :: grid.step]
    shape = values - interpolate(old, positions)
    shape[(positions < 0) | (positions > len(old) - 1)] = 0
    interval = np.clip(positions.astype(int), 0, len(old) - 2)
    sizes = np.maximum.reduceat(length(shape), np.array(grid[:-1]), axis=0)
    nearby = running(length(keys - old), 1).max(axis=-1)
    dropped = np.minimum((nearby[:-1] + nearby[1:]) / (sizes + 1e-30), 1)
    return interpolate(keys - old, positions) - dropped[interval, :, None] * shape
