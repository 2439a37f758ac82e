"""Symmetric positive definite systems with five diagonals, many at once."""

import numpy as np

from .arrays import Array


def solve_pentadiagonal(main: Array, first: Array, second: Array, right: Array) -> Array:
    """Solves one system for each column. All arguments are (rows, columns).

    `first[i]` couples the rows i and i + 1, and `second[i]` the rows i and i + 2; entries that
    reach past the last row must be zero. Pairs of rows make a block tridiagonal system, which
    cyclic reduction halves again and again, so there is no loop over the rows.
    """
    rows = len(right)
    if rows % 2:
        blank = np.zeros_like(right[:1])
        main = np.vstack([main, blank + 1])
        first, second, right = (np.vstack([part, blank]) for part in (first, second, right))
    diagonal = np.array([[main[::2], first[::2]], [first[::2], main[1::2]]])
    upper = np.array([[second[::2], np.zeros_like(second[::2])], [first[1::2], second[1::2]]])
    pairs = _reduce(diagonal, upper, np.array([right[::2], right[1::2]]))
    return pairs.swapaxes(0, 1).reshape(-1, right.shape[1])[:rows]


def _reduce(diagonal: Array, upper: Array, right: Array) -> Array:
    """Blocks are (2, 2, count, columns) and vectors (2, count, columns)."""
    count = right.shape[1]
    if count == 1:
        return np.einsum("ij...,j...->i...", _inverse(diagonal), right)
    odd, inner = count // 2, (count - 1) // 2  # odd blocks; those with an even block after them
    inverse = _inverse(diagonal[:, :, 1::2])
    before, after = upper[:, :, : 2 * odd : 2], upper[:, :, 1::2]
    from_before = np.einsum("ij...,kj...->ik...", inverse, before)
    from_after = np.einsum("ij...,jk...->ik...", inverse, after)
    alone = np.einsum("ij...,j...->i...", inverse, right[:, 1::2])

    even_diagonal, even_right = diagonal[:, :, ::2].copy(), right[:, ::2].copy()
    even_diagonal[:, :, :odd] -= np.einsum("ij...,jk...->ik...", before, from_before)
    even_diagonal[:, :, 1:] -= np.einsum("ji...,jk...->ik...", after, from_after)[:, :, :inner]
    even_right[:, :odd] -= np.einsum("ij...,j...->i...", before, alone)
    even_right[:, 1:] -= np.einsum("ji...,j...->i...", after, alone)[:, :inner]
    even_upper = np.zeros_like(even_diagonal)
    even_upper[:, :, :odd] -= np.einsum("ij...,jk...->ik...", before, from_after)
    even = _reduce(even_diagonal, even_upper, even_right)

    alone -= np.einsum("ij...,j...->i...", from_before, even[:, :odd])
    alone[:, :inner] -= np.einsum("ij...,j...->i...", from_after[:, :, :inner], even[:, 1:])
    solution = np.empty_like(right)
    solution[:, ::2], solution[:, 1::2] = even, alone
    return solution


def _inverse(blocks: Array) -> Array:
    (a, b), (_, d) = blocks
    scale = 1 / (a * d - b * b)
    off = -b * scale
    return np.array([[d * scale, off], [off, a * scale]])
