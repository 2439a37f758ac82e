"""The loop that fits a network, with Muon (Jordan and others, 2024) for its blocks."""

import time
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from .network import Network

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Jordan's coefficients
ITERATIONS, MOMENTUM, DECAY = 4, 0.9, 0.05
SIZE = 0.2  # of a step's entries, which is AdamW's, so one rate serves both (Liu and others, 2025)


def fit(network: Network, loss_of_a_batch: Callable[[], Tensor], steps: int, rate: float) -> None:
    """The learning rate rises briefly, and then falls in a line to nothing."""
    matrices = [layer.weight for layer in (network.first, *network.gates, *network.mixes)]
    others = [each for each in network.parameters() if all(each is not m for m in matrices)]
    adam = torch.optim.AdamW(others, rate, (0.9, 0.98), weight_decay=0, fused=True)
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    # Where the processor has no bfloat16, PyTorch imitates it, which is slower than float32.
    quick = torch.autocast("cpu", torch.bfloat16, torch.cpu._is_avx512_bf16_supported())
    started, losses = time.process_time(), []
    for step in range(steps):
        now = adam.param_groups[0]["lr"] = rate * min((step + 1) / (0.03 * steps), 1 - step / steps)
        with quick:
            loss = loss_of_a_batch()
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        adam.step()
        with torch.no_grad(), quick:
            for matrix, momentum in zip(matrices, momenta, strict=True):
                momentum.lerp_(matrix.grad, 1 - MOMENTUM)
                change = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM))
                matrix.mul_(1 - now * DECAY).sub_(
                    change, alpha=now * SIZE * max(matrix.shape) ** 0.5
                )
        losses.append(loss.item())
        if (step + 1) % max(steps // 20, 1) == 0:
            spent = time.process_time() - started
            print(f"{step + 1} of {steps}: loss {np.mean(losses):.4f}, {spent:.0f} s", flush=True)
            losses.clear()
    network.eval()


def _orthogonal(matrix: Tensor) -> Tensor:
    """With all its singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
