"""Searching motion by example, and splicing body parts."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
