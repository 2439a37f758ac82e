"""Several armatures as one performance."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
