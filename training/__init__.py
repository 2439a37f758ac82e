"""Makes the weights in `algorithms/learned/weights`. It needs PyTorch, and is not in the zip."""
