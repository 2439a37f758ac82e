"""The scene's units, for what is said to the user."""

import bpy


def length_text(distance: float) -> str:
    millimetres = 1000 * distance * bpy.context.scene.unit_settings.scale_length
    return f"{millimetres:,.1f} mm" if abs(millimetres) < 100 else f"{millimetres / 1000:,.2f} m"
