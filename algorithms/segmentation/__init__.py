"""Cutting a take into behaviours, transitions and cycles."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
