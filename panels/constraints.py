"""Constraints."""

CLASSES: tuple[type, ...] = ()
