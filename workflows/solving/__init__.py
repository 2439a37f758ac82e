"""Driving an armature from animated empties."""

from ..deferred import deferring

__getattr__ = deferring(__name__)
