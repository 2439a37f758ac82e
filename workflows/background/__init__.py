"""Computing a job in a Blender of its own, since Blender allows no thread that outlives a call."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
