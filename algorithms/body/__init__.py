"""What the bones are, what they weigh, and where the body stands."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
