"""The forward pass: gated, dilated convolutions over time, with residual connections.

The blocks follow WaveNet (van den Oord and others, 2016), but look both ways and are normalised.
`training/network.py` is the same in PyTorch.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent

FOLDER = Path(__file__).parent / "weights"
CHUNK = 2000  # samples that go through at once

Weights = Mapping[str, Array]


@cache
def load(name: str) -> Weights:
    with np.load(FOLDER / f"{name}.npz", allow_pickle=False) as file:
        return {key: file[key].astype(np.float32) for key in file.files}


def run(weights: Weights, inputs: Array, progress: Progress = silent) -> Array:
    """From (samples, inputs) to (samples, outputs)."""
    reach, parts = int(weights["dilations"].sum()), []
    for first in range(0, len(inputs), CHUNK):
        progress(first / len(inputs))
        lead = min(first, reach)
        outputs = _run(weights, inputs[first - lead : first + CHUNK + reach].astype(np.float32))
        parts.append(outputs[lead : lead + CHUNK])
    return np.concatenate(parts)


def linear(weights: Weights, layer: str, values: Array) -> Array:
    return values @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"]


def sigmoid(values: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(values / 2)


def _run(weights: Weights, inputs: Array) -> Array:
    state = linear(weights, "first", inputs)
    for block, step in enumerate(weights["dilations"].astype(int)):
        padded = np.pad(_normalised(state), ((step, step), (0, 0)))
        taps = np.hstack([padded[at : at + len(state)] for at in (0, step, 2 * step)])
        signal, gate = np.split(linear(weights, f"gates.{block}", taps), 2, axis=1)
        state += linear(weights, f"mixes.{block}", signal * sigmoid(gate))
    return linear(weights, "last", state)


def _normalised(state: Array) -> Array:
    return (state - state.mean(1, keepdims=True)) / np.sqrt(state.var(1, keepdims=True) + 1e-5)
