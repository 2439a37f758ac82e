"""Crowd."""

CLASSES: tuple[type, ...] = ()
