"""File formats: bytes to a motion, and back."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
