"""The top of the sidebar: the take, the one button, and what was done."""

from typing import Any

from bpy.types import Context, Panel

from ..algorithms.motion.errors import UserError
from ..operators.handles import are_live
from ..operators.options import panel_settings
from ..operators.running import session
from ..scene.armatures import active_armature
from ..scene.timing import scene_fps
from ..workflows import inspection
from .common import InSidebar, paragraph
from .presets import WithPresets


class MainJob(InSidebar, WithPresets):
    bl_label = "Smooth & Segment"

    def draw(self: Any, context: Context) -> None:
        layout = self.layout
        state = session()
        try:
            take = inspection.summary(active_armature())
        except UserError as error:
            self._draw_start(context, str(error))
        else:
            self._draw_take(context, take)
        if state.running and state.progress < 1:
            layout.progress(factor=state.progress, text=f"{state.progress:.0%}   Esc to stop")
            return
        paragraph(layout, context, state.message, "CHECKMARK")
        paragraph(layout, context, state.warning, "ERROR")

    def _draw_start(self: Any, context: Context, lack: str) -> None:
        if are_live():
            self.layout.label(text="Handles are on the take", icon="EMPTY_AXIS")
            return
        paragraph(self.layout, context, lack, "INFO")
        column = self.layout.column()
        column.scale_y = 1.4
        column.operator("smooth_segment.import_capture", icon="IMPORT")
        column.operator("smooth_segment.load_demo", icon="ARMATURE_DATA")

    def _draw_take(self: Any, context: Context, take: inspection.Summary) -> None:
        layout = self.layout
        timing = take.timing
        column = layout.box().column(align=True)
        row = column.row(align=True)
        row.label(text=take.name, icon="ACTION" if take.slot else "NLA", translate=False)
        row.operator("smooth_segment.import_capture", text="", icon="IMPORT", emboss=False)
        row.operator("smooth_segment.export", text="", icon="EXPORT", emboss=False)
        row = column.row(align=True)
        row.label(text=f"{timing.duration:.1f} s at {timing.rate:.5g} fps", icon="TIME")
        row.operator("smooth_segment.set_rate", text="", icon="GREASEPENCIL", emboss=False)
        if abs(scene_fps() / timing.fps - 1) > 0.01:
            column.label(text=f"Plays at {scene_fps() / timing.fps:.0%} speed", icon="INFO")
        row = layout.row()
        row.scale_y = 1.7
        row.operator("smooth_segment.clean_up", icon="MOD_SMOOTH")
        row = layout.row()
        row.prop(panel_settings(context), "auto")
        row.prop(panel_settings(context), "lock_feet")


class MainPanel(MainJob, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_main"


class GraphEditorPanel(MainJob, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_graph_editor"
    bl_space_type = "GRAPH_EDITOR"


class NlaPanel(MainJob, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_nla"
    bl_space_type = "NLA_EDITOR"
