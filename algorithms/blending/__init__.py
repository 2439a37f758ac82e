"""Joining clips, closing loops and moving travel."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
