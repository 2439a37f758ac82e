"""Faces, props and cameras. It also shows where no armature is active."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.options import panel_settings
from ..workflows.company import alone
from .common import SubPanel


class FacesPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_faces"
    bl_label = "Faces and Props"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.view_layer.objects.active is not None

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("smooth_segment.import_face", icon="SHAPEKEY_DATA")
        if len(context.view_layer.objects.selected) > 1:
            layout.prop(panel_settings(context), "selected")
        if thing := alone.active_thing():
            settings, column = panel_settings(context), layout.box().column()
            column.label(text=thing.name, icon="OBJECT_DATA", translate=False)
            column.prop(settings, "strength", slider=True)
            column.prop(settings, "shape_keys")
            column.operator("smooth_segment.smooth")


CLASSES = (FacesPanel,)
