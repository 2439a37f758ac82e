"""The scene's units."""

import bpy


def unit_scale() -> float:
    """The metres in one of the scene's units."""
    return bpy.context.scene.unit_settings.scale_length


def length_text(distance: float, unit: float | None = None) -> str:
    """`unit` is the metres in a unit, by default the scene's."""
    millimetres = 1000 * distance * (unit or unit_scale())
    return f"{millimetres:,.1f} mm" if abs(millimetres) < 100 else f"{millimetres / 1000:,.2f} m"
