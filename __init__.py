"""Smooth & Segment: clean up motion capture in Blender."""

# Imports stay inside the functions, so that `algorithms` can be used without Blender.


def register() -> None:
    from . import operators, panels

    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels

    panels.unregister()
    operators.unregister()
