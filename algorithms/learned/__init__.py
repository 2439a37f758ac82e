"""What small networks know of how people move. `training/` makes their weights."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
