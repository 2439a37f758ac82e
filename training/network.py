"""`algorithms/learned/network.py` in PyTorch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class Network(nn.Module):
    dilations: Tensor

    def __init__(
        self, inputs: int, outputs: int, width: int, dilations: Sequence[int], dropout: float = 0.0
    ) -> None:
        super().__init__()
        gated = 2 * width // 3
        self.register_buffer("dilations", torch.tensor(dilations))
        self.first = nn.Linear(inputs, width)
        self.gates = nn.ModuleList(nn.Linear(3 * width, 2 * gated) for _ in dilations)
        self.mixes = nn.ModuleList(nn.Linear(gated, width) for _ in dilations)
        self.last = nn.Linear(width, outputs)
        nn.init.zeros_(self.last.weight)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        """(samples, batch, channels). `present` (samples, batch) is 0 beyond a take's end."""
        state = self.first(inputs)
        present = present[..., None].to(state.dtype)
        for step, gate, mix in zip(self.dilations.tolist(), self.gates, self.mixes, strict=True):
            normalised = functional.layer_norm(state, state.shape[-1:]) * present
            padded = functional.pad(normalised, (0, 0, 0, 0, step, step))
            taps = torch.cat([padded[: len(state)], normalised, padded[2 * step :]], -1)
            state = state + mix(self.dropout(functional.glu(gate(taps))))
        return self.last(state).float()


def save(network: nn.Module, path: Path) -> None:
    arrays = {key: value.numpy().astype(np.float16) for key, value in network.state_dict().items()}
    np.savez_compressed(path, **arrays)
