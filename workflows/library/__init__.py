"""Searching for motion, and using what is found."""

from ..deferred import deferring

__getattr__ = deferring(__name__)
