"""Solving markers."""

from typing import Any

from bpy.types import Context, Object, Panel

from ..algorithms.motion.errors import UserError
from ..operators.options import panel_settings
from ..operators.running import session
from ..operators.solving import rows
from ..scene import armatures, empties, units
from ..workflows.job import counted
from ..workflows.solving import skeletons, solve
from .common import SubPanel, current_summary, paragraph
from .lists import RowList

SWAPS_SHOWN = 4


class MarkerList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_markers"

    def draw_row(self, layout: Any, item: Any) -> None:
        split = layout.split(factor=0.7)
        split.label(text=f"{item.name}  ·  {item.bone}", translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        detail = units.length_text(item.residual) if item.seen else "Left out"
        right.label(text=detail if item.is_solved else "", translate=False)


class SolvingPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_solving"
    bl_label = "Solve Markers"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(context.scene.objects)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, active = panel_settings(context), context.view_layer.objects.active
        layout.prop(settings, "marker_collection", text="")
        layout.operator("smooth_segment.points_to_skeleton", icon="OUTLINER_OB_ARMATURE")
        if active and empties.is_moving_empty(active):
            layout.operator("smooth_segment.group_markers", text="Group Selected Markers")
        try:
            armature = armatures.active_armature()
        except UserError:
            return
        if not empties.is_marker_armature(armature):
            _draw_armature(layout, context, armature)


def _draw_armature(layout: Any, context: Context, armature: Object) -> None:
    is_own = skeletons.MARKERS.get(armature) is not None
    if not is_own:
        layout.label(text="Or onto this armature:")
        row = layout.row(align=True)
        row.operator("smooth_segment.attach_markers", text="Attach")
        row.operator("smooth_segment.detach_markers", text="Detach All")
        layout.prop(panel_settings(context), "undo_swaps")
        layout.operator("smooth_segment.solve_markers")
    if rows.refresh(armature):
        state = session()
        layout.template_list(
            MarkerList.bl_idname, "", state, "markers", state, "marker_index", rows=5
        )
        if marker := rows.active_row():
            _draw_marker(layout, marker, is_own)
    if is_own:
        again = layout.operator(
            "smooth_segment.points_to_skeleton", text="Solve Again", icon="FILE_REFRESH"
        )
        again.collection = ""
    if report := rows.report_of(armature):
        _draw_swaps(layout, context, report)


def _draw_marker(layout: Any, marker: Any, is_own: bool) -> None:
    row, operator = layout.row(align=True), "group_markers" if is_own else "set_marker_bone"
    button = row.operator(
        f"smooth_segment.{operator}", text=marker.bone, icon="BONE_DATA", translate=False
    )
    button.marker = marker.name
    if marker.is_attached:
        row.operator("smooth_segment.detach_markers", text="", icon="X").marker = marker.name
    if marker.is_solved and marker.seen:
        column = layout.column(align=True)
        column.label(text=f"Worst: {units.length_text(marker.worst)}")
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
