"""The top of the sidebar: the take, the one button, and what was done."""

from typing import Any

from bpy.types import Context, Panel

from ..algorithms.motion.errors import UserError
from ..operators.handles import are_live
from ..operators.options import panel_settings
from ..operators.running import session
from ..scene import armatures, records
from ..scene import timing as scene_timing
from ..workflows import inspection
from ..workflows.performance import casts
from .common import InSidebar, paragraph
from .presets import WithPresets


class MainJob(InSidebar, WithPresets):
    bl_label = "Smooth & Segment"

    def draw(self: Any, context: Context) -> None:
        layout = self.layout
        state = session()
        try:
            take = inspection.summary(armatures.active_armature())
        except UserError as error:
            self._draw_start(context, str(error))
        else:
            self._draw_take(context, take)
        self.draw_tabs(context)
        if state.running and state.progress < 1:
            layout.progress(factor=state.progress, text=f"{state.progress:.0%}   Esc to stop")
            return
        if state.message_tab == state.tab or context.area.type != "VIEW_3D":
            for number, sentence in enumerate(state.message.split(". ")):
                paragraph(layout, context, sentence, "BLANK1" if number else "CHECKMARK")
        paragraph(layout, context, state.warning, "ERROR")

    def draw_tabs(self, context: Context) -> None:
        """Only the viewport has the other tools."""

    def _draw_start(self: Any, context: Context, lack: str) -> None:
        if are_live():
            self.layout.label(text="Handles are on the take", icon="EMPTY_AXIS")
            return
        paragraph(self.layout, context, lack, "INFO")
        column = self.layout.column()
        column.scale_y = 1.4
        column.operator("smooth_segment.import_capture", icon="IMPORT")
        column.operator("smooth_segment.load_demo", icon="ARMATURE_DATA")

    def _draw_take(self: Any, context: Context, take: "inspection.Summary") -> None:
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
        if abs(scene_timing.scene_fps() / timing.fps - 1) > 0.01:
            column.label(
                text=f"Plays at {scene_timing.scene_fps() / timing.fps:.0%} speed", icon="INFO"
            )
        row = layout.row()
        row.scale_y = 1.7
        row.operator("smooth_segment.clean_up", icon="MOD_SMOOTH")
        row = layout.row()
        row.prop(panel_settings(context), "auto")
        row.prop(panel_settings(context), "lock_feet")
        if others := casts.others_selected():
            text = f"All {len(others) + 1} Selected"
            layout.prop(panel_settings(context), "selected", text=text)
        self._draw_comparing(context)

    def _draw_comparing(self: Any, context: Context) -> None:
        try:
            inspection.before_and_after(armature := armatures.active_armature())
        except UserError:
            return
        row, is_before = self.layout.row(align=True), records.AFTER.get(armature) is not None
        row.operator("smooth_segment.toggle_before", text="Before", depress=is_before)
        row.prop(panel_settings(context), "show_ghost", toggle=True)
        row.prop(panel_settings(context), "show_trails", toggle=True)


class MainPanel(MainJob, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_main"

    def draw_tabs(self, context: Context) -> None:
        layout: Any = self.layout
        row = layout.row(align=True)
        row.scale_y = 1.2
        for item in session().bl_rna.properties["tab"].enum_items:
            cell = row.row(align=True)
            cell.scale_x = 1 + 0.12 * len(item.name)  # so that no name is cut in a narrow sidebar
            cell.prop_enum(session(), "tab", item.identifier)


class GraphEditorPanel(MainJob, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_graph_editor"
    bl_space_type = "GRAPH_EDITOR"


class NlaPanel(MainJob, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_nla"
    bl_space_type = "NLA_EDITOR"
