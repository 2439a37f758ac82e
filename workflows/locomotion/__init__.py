"""Walking and running from examples."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
