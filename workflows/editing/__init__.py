"""Changing the timing and the style of takes."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
