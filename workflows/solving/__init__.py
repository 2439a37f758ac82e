"""Driving an armature from animated empties."""

from ...algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
