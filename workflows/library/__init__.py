"""Searching for motion, and using what is found."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
