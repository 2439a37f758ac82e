"""Fitting the current take to the scene."""

from ..deferred import deferring

__getattr__ = deferring(__name__)
