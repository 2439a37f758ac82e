"""Symmetric positive definite banded systems, solved in time linear in their rows."""

import numpy as np

from .arrays import Array

# Both are where the two ways were measured to take the same time.
WIDEST_REDUCED = 18  # unknowns in a band of blocks, up to which cyclic reduction beats elimination
MOST_DENSE = 128  # unknowns up to which one dense solve beats halving the system again


def solve_banded(band: Array, right: Array) -> Array:
    """`band[j, i]` is the matrix's entry in row i and column i + j, for any number of diagonals.

    Entries that reach past the last row are ignored. The result has the shape of `right`.

    | `band`                          | `right`              |                               |
    | (diagonals, rows)               | (rows, ...)          | one matrix for all columns    |
    | (diagonals, rows, columns)      | (rows, columns)      | a matrix for each column      |
    | (diagonals, rows, width, width) | (rows, width, ...)   | one matrix, made up of blocks |
    """
    if not right.size:
        return np.zeros(right.shape)
    diagonals, rows = band.shape[:2]
    width = band.shape[-1] if band.ndim == 4 else 1
    columns = right.reshape(rows, width, -1)
    if band.ndim == 4 and (diagonals - 1) * width > WIDEST_REDUCED:
        return _eliminate(band, columns).reshape(right.shape)
    reduced = _reduce(*_tridiagonal(band.reshape(diagonals, rows, width, width, -1), columns))
    return reduced.swapaxes(0, 1).reshape(-1, columns.shape[2])[: rows * width].reshape(right.shape)


def difference_band(weights: Array, order: int) -> Array:
    """The band of the cost `sum(weights * np.diff(x, order, axis=0) ** 2)`.

    `weights` is (rows - order, ...), and the band (order + 1, rows, ...).
    """
    stencil, count = np.diff(np.eye(order + 1), order, axis=0)[0], len(weights)
    band = np.zeros((order + 1, count + order, *weights.shape[1:]))
    multiples = {1: weights}
    for row, a in enumerate(stencil):
        for offset, b in enumerate(stencil[row:]):
            if a * b not in multiples:
                multiples[a * b] = a * b * weights
            band[offset, row : row + count] += multiples[a * b]
    return band


def _tridiagonal(band: Array, right: Array) -> tuple[Array, Array, Array]:
    """Rows in groups, so that each group couples only with the next. The last is filled up."""
    diagonals, rows, width, _, systems = band.shape
    group = max(diagonals - 1, 1)
    count, size = -(-rows // group), group * width
    blocks = np.zeros((2, group, width, group, width, count, systems))
    vectors = np.empty((group, width, count, right.shape[2]))
    vectors[:, :, -1] = 0
    for row in range(group):
        own = right[row::group].swapaxes(0, 1)
        vectors[row, :, : own.shape[1]] = own
        if own.shape[1] < count:
            blocks[0, row, :, row, :, -1] = np.eye(width)[..., None]
        for offset in range(min(diagonals, rows)):
            entries = band[offset, row : rows - offset : group].transpose(1, 2, 0, 3)
            later, column = divmod(row + offset, group)
            blocks[later, row, :, column, :, : entries.shape[2]] = entries
            if offset and not later:
                blocks[0, column, :, row, :, : entries.shape[2]] = entries.swapaxes(0, 1)
    diagonal, upper = blocks.reshape(2, size, size, count, systems)
    return diagonal, upper, vectors.reshape(size, count, -1)


def _reduce(diagonal: Array, upper: Array, right: Array) -> Array:
    """Block cyclic reduction: halving the system again and again needs no loop over the rows.

    Blocks are (size, size, count, systems) and vectors (size, count, columns).
    """
    size, count, _ = right.shape
    if count == 1:
        return np.einsum("ij...,j...->i...", _inverse(diagonal), right)
    if diagonal.shape[3] == 1 and size * count <= MOST_DENSE:
        return _dense(diagonal[..., 0], upper[..., 0], right)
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
    """Of symmetric blocks (size, size, ...). Rounding that is not symmetric would grow."""
    if len(blocks) == 1:
        return 1 / blocks
    if len(blocks) == 2:
        (a, b), (_, d) = blocks
        scale = 1 / (a * d - b * b)
        off = -b * scale
        return np.array([[d * scale, off], [off, a * scale]])
    return np.ascontiguousarray(np.linalg.inv((blocks + blocks.swapaxes(0, 1)).T / 2).T)


def _dense(diagonal: Array, upper: Array, right: Array) -> Array:
    size, count, columns = right.shape
    matrix, rows = np.zeros((size, count, size, count)), np.arange(count)
    matrix[:, rows, :, rows] = diagonal.transpose(2, 0, 1)
    matrix[:, rows[:-1], :, rows[1:]] = upper.transpose(2, 0, 1)[:-1]
    matrix[:, rows[1:], :, rows[:-1]] = upper.T[:-1]
    flat = np.linalg.solve(matrix.reshape(size * count, -1), right.reshape(-1, columns))
    return flat.reshape(right.shape)


def _eliminate(band: Array, right: Array) -> Array:
    """Row by row, which takes a fifth of the arithmetic, and so pays where blocks are wide."""
    diagonals, count, width, _ = band.shape
    rows = np.array(band.transpose(1, 2, 0, 3), float, order="C").reshape(count, width, -1)
    right = right.astype(float, order="C")
    for k in range(count):
        reach = min(diagonals, count - k)
        coupling, pivot = rows[k, :, width : reach * width], rows[k, :, :width]
        inverse = np.linalg.inv((pivot + pivot.T) / 2)
        factors, right[k] = inverse @ coupling, inverse @ right[k]
        for j in range(1, reach):
            block = coupling[:, (j - 1) * width : j * width].T
            rows[k + j, :, : (reach - j) * width] -= block @ factors[:, (j - 1) * width :]
            right[k + j] -= block @ right[k]
        coupling[:] = factors
    for k in range(count - 2, -1, -1):
        later = right[k + 1 : k + diagonals].reshape(-1, right.shape[2])
        right[k] -= rows[k, :, width : width + len(later)] @ later
    return right
