"""The menu of presets, in the main panel's header."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.presets import folder
from ..workflows.presets import preset_names


class PresetsPanel(Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_presets"
    bl_label = "Presets"
    bl_description = "Save and load the panel's settings"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        column.operator("smooth_segment.load_preset", text="Defaults").name = ""
        for name in preset_names(folder()):
            row = column.row(align=True)
            row.operator("smooth_segment.load_preset", text=name, translate=False).name = name
            row.operator("smooth_segment.remove_preset", text="", icon="REMOVE").name = name
        layout.operator("smooth_segment.save_preset", icon="ADD")


class WithPresets:
    def draw_header_preset(self: Any, context: Context) -> None:
        self.layout.emboss = "NONE"
        self.layout.popover(PresetsPanel.bl_idname, text="", icon="PRESET")
