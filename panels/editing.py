"""Editing."""

CLASSES: tuple[type, ...] = ()
