"""DASR, from the paper: counting the kinds of behaviour by sparse reconstruction."""

import numpy as np

from ..numerics.arrays import Array, dot, unit
from ..numerics.progress import Progress
from .features import RATE

WINDOW = round(2.5 * RATE)  # moments; the paper's 300 frames
THRESHOLD = 0.14  # the paper's relative error
ATOMS = 2  # that may be combined to rebuild one pose
LOOKAHEAD = 6 * WINDOW  # moments that are rebuilt at once
REMEMBERED = 40  # kinds in the dictionary, which keeps the scan linear


def new_kinds(poses: Array, threshold: float, progress: Progress) -> list[int]:
    """The first moment of a window that shows each kind, in order of appearance."""
    seeds, at = [0], WINDOW
    while at + WINDOW <= len(poses):
        known = np.concatenate([poses[seed : seed + WINDOW] for seed in seeds[-REMEMBERED:]])
        ahead = poses[at : at + LOOKAHEAD]
        missed, whole = (
            np.convolve(dot(rows, rows), np.ones(WINDOW), "valid")
            for rows in (residuals(ahead, unit(known), ATOMS), ahead)
        )
        failing = np.flatnonzero(missed > threshold**2 * whole)
        if len(failing):
            # The window that first fails has only begun to show the new kind.
            seeds.append(min(at + int(failing[0]) + WINDOW * 2 // 3, len(poses) - WINDOW))
            at = seeds[-1] + WINDOW
        else:
            at += len(missed)
        progress(min(at / len(poses), 1.0))
    return seeds


def residuals(rows: Array, dictionary: Array, atoms: int) -> Array:
    """What orthogonal matching pursuit leaves of each row. The dictionary's rows are unit."""
    left = rows.copy()
    used: list[Array] = []
    for _ in range(atoms):
        atom = dictionary[np.abs(left @ dictionary.T).argmax(axis=1)]
        for earlier in used:
            atom = atom - dot(atom, earlier)[:, None] * earlier
        used.append(unit(atom) * (dot(atom, atom) > 1e-12)[:, None])
        left -= dot(left, used[-1])[:, None] * used[-1]
    return left
