"""Removing noise and faults from a take, with its hits kept."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
