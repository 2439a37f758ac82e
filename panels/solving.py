"""Solving."""

CLASSES: tuple[type, ...] = ()
