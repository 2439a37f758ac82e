"""Seeded damage to files."""

import numpy as np


def damaged(whole, seed, within=None):
    """Cut off, or with bytes changed, dropped or doubled; mostly among the first `within`."""
    random, data = np.random.default_rng(seed), bytearray(whole)
    for _ in range(random.integers(1, 4)):
        at = int(random.integers(min(within or len(data), len(data)) if seed % 3 else len(data)))
        size, kind = int(random.integers(1, 9)), random.integers(8)
        if kind == 0:
            del data[at + 1 :]
        elif kind == 1:
            del data[at + 1 : at + 1 + size]
        elif kind == 2:
            data[at:at] = data[at : at + size]
        else:
            new = [random.bytes(size), b"\xff" * size, b"9" * size, b"0", b"-"][kind - 3]
            data[at : at + len(new)] = new
    return bytes(data)
