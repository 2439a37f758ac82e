"""Solving markers."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.options import panel_settings
from ..operators.running import session
from ..operators.solving import rows
from ..scene.armatures import active_armature
from ..scene.units import length_text
from ..workflows.job import counted
from ..workflows.solving import solve
from .common import ArmaturePanel, current_summary, paragraph
from .lists import RowList

SWAPS_SHOWN = 4


class MarkerList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_markers"

    def draw_row(self, layout: Any, item: Any) -> None:
        split = layout.split(factor=0.6)
        split.label(text=item.name, translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        detail = length_text(item.residual) if item.seen else "Left out"
        right.label(text=detail if item.is_solved else item.bone, translate=False)


class SolvingPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_solving"
    bl_label = "Solve Markers"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, armature = panel_settings(context), active_armature()
        layout.prop(settings, "marker_collection", text="")
        row = layout.row(align=True)
        row.operator("smooth_segment.attach_markers", text="Attach")
        row.operator("smooth_segment.detach_markers", text="Detach All")
        layout.prop(settings, "undo_swaps")
        layout.operator("smooth_segment.solve_markers")
        if rows.refresh(armature):
            state = session()
            layout.template_list(
                MarkerList.bl_idname, "", state, "markers", state, "marker_index", rows=5
            )
            if marker := rows.active_row():
                _draw_marker(layout, marker)
        if report := rows.report_of(armature):
            _draw_swaps(layout, context, report)


def _draw_marker(layout: Any, marker: Any) -> None:
    row = layout.row(align=True)
    row.operator(
        "smooth_segment.set_marker_bone", text=marker.bone, icon="BONE_DATA", translate=False
    )
    if marker.is_attached:
        row.operator("smooth_segment.detach_markers", text="", icon="X").marker = marker.name
    if marker.is_solved and marker.seen:
        column = layout.column(align=True)
        column.label(text=f"Worst: {length_text(marker.worst)}")
        column.label(text=f"Seen: {marker.seen:.0%} of the take")


def _draw_swaps(layout: Any, context: Context, report: "solve.Report") -> None:
    take = current_summary()
    for swap in report.swaps[:SWAPS_SHOWN] if take else ():
        start, end = (take.timing.frame_at(time) for time in (swap.start, swap.end))
        text = f"{' and '.join(swap.markers)}, frames {start:.0f} to {end:.0f}"
        paragraph(layout, context, text, "ARROW_LEFTRIGHT")
    if (more := len(report.swaps) - SWAPS_SHOWN) > 0:
        layout.label(text=counted(more, "more swap"), icon="BLANK1")


CLASSES = (MarkerList, SolvingPanel)
