"""Locomotion."""

CLASSES: tuple[type, ...] = ()
