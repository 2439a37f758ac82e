"""Retargeting."""

CLASSES: tuple[type, ...] = ()
