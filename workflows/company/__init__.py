"""A take's company: its faces and props, which go through whatever it goes through."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
