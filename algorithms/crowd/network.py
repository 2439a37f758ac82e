"""The paper's network: 7 inputs, 15 sigmoid units, 2 outputs."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from ..numerics.arrays import Array

INPUTS, HIDDEN, OUTPUTS = 7, 15, 2
GENES = (INPUTS + 1) * HIDDEN + (HIDDEN + 1) * OUTPUTS
SHIPPED = Path(__file__).with_name("weights.json")


@cache
def shipped_weights() -> Array:
    return np.array(json.loads(SHIPPED.read_text(encoding="utf-8"))["weights"])


def random_weights(random: np.random.Generator, count: int) -> Array:
    return random.normal(0, 1, (count, GENES))


def respond(genomes: Array, inputs: Array) -> Array:
    """Acceleration and turn (2, people), each from -1 to 1, for inputs (7, people).

    The people are shared out evenly and in order among the genomes (count, GENES), whose genes
    are the first layer's weights and thresholds, then the second's.
    """
    ends = np.cumsum([INPUTS * HIDDEN, HIDDEN, HIDDEN * OUTPUTS])
    w1, b1, w2, b2 = np.split(genomes.astype(np.float32), ends, axis=1)
    signals = inputs.reshape(INPUTS, len(genomes), -1).swapaxes(0, 1)
    for weights, thresholds in ((w1, b1), (w2, b2)):
        signals = weights.reshape(*thresholds.shape, -1) @ signals
        signals += thresholds[..., None]
        # The sigmoid is centred on zero, with which evolution converges sooner.
        signals *= -2
        with np.errstate(over="ignore"):
            np.exp(signals, out=signals)
        signals += 1
        np.divide(2, signals, out=signals)
        signals -= 1
    return signals.swapaxes(0, 1).reshape(OUTPUTS, -1)
