"""Library."""

CLASSES: tuple[type, ...] = ()
