"""From a tracker's weights to a mesh's shape keys."""

import re
from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array

_SIDE = re.compile(r"(?:[._ -][lL]|(?<=[a-z])L)$|(?:[._ -][rR]|(?<=[a-z])R)$")


def _plain(name: str) -> str:
    spelled = _SIDE.sub(lambda side: "left" if side[0][-1] in "lL" else "right", name.strip())
    return re.sub(r"[\W_]", "", spelled).lower()


def columns_for(keys: Sequence[str], columns: Sequence[str]) -> dict[str, int]:
    """The column that each key plays: eyeBlink_L and A14_Eye_Blink_Left are both EyeBlinkLeft.

    Of several keys that fit a column, the one with the shortest prefix takes it.
    """
    plain, found = {key: _plain(key) for key in keys}, {}
    for index, column in sorted(enumerate(map(_plain, columns)), key=lambda pair: -len(pair[1])):
        fitting = [
            key for key in keys if column and plain[key].endswith(column) and key not in found
        ]
        if fitting:
            found[min(fitting, key=lambda key: len(plain[key]))] = index
    return found


def from_neutral(weights: Array, neutral: Array) -> Array:
    """The neutral face becomes 0 and a full weight stays 1, so that the lids still close."""
    neutral = np.nan_to_num(neutral).clip(0, 0.9)
    return np.maximum((weights - neutral) / (1 - neutral), 0)
