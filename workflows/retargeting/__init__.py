"""Giving the current take to another armature."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
