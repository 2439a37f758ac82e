"""Make Game Set."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
