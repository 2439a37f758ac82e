"""The scene's units, for what is said to the user."""

import bpy


def length_text(distance: float, unit: float | None = None) -> str:
    """`unit` is the metres in a unit, by default the scene's."""
    millimetres = 1000 * distance * (unit or bpy.context.scene.unit_settings.scale_length)
    return f"{millimetres:,.1f} mm" if abs(millimetres) < 100 else f"{millimetres / 1000:,.2f} m"
