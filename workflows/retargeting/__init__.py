"""Giving the current take to another armature."""

from ..deferred import deferring

__getattr__ = deferring(__name__)
