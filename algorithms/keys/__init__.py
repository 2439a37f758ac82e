"""Few editable keys in place of one on every frame."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
