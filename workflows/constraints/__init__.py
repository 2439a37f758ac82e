"""Fitting the current take to the scene."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
