"""The only code that touches Blender's data."""

from ..algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
