"""Contacts, soles, the floor, and keeping feet planted."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
