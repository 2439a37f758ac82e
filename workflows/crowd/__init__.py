"""Planning a crowd's paths in the scene, and putting people or a flock on them."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
