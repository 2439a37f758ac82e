"""Changing a motion's timing and style."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
