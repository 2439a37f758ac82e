"""Smoothing, segmenting and feet, each on its own with its settings."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.options import panel_settings
from ..operators.running import session
from ..scene import records
from ..workflows.job import counted
from ..workflows.steps.smooth import PARTS
from .band import kinds_of
from .common import SubPanel, current_summary
from .lists import mirror


class SmoothPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_smooth"
    bl_label = "Smooth"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, take = panel_settings(context), current_summary()
        layout.prop(settings, "strength", slider=True)
        layout.prop(settings, "shape_keys")
        layout.operator("smooth_segment.smooth")
        if repairs := take and take.slot and records.REPAIRS.get(take.slot):
            lines = ((r.bone or "Object", r.kind, f"{r.start:.2f} s", 0) for r in repairs)
            mirror(session().repairs, repairs, len(repairs), lambda: lines)
            layout.label(text=counted(len(repairs), "repair"))
            layout.template_list(
                "SMOOTH_SEGMENT_UL_repairs",
                "",
                session(),
                "repairs",
                session(),
                "repair_index",
                rows=3,
            )


class SmoothOptionsPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_smooth_options"
    bl_parent_id = SmoothPanel.bl_idname
    bl_label = "Options"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context)
        layout.row().prop(settings, "smooth_method", expand=True)
        column = layout.column()
        for name in ("repair", "limit_hinges", "selected_only", "use_range"):
            column.prop(settings, name)
        row = column.row(align=True)
        row.active = settings.use_range
        row.prop(settings, "frame_start")
        row.prop(settings, "frame_end")
        column = layout.column(align=True)
        for name in PARTS:
            column.prop(settings, name, slider=True)


class RestorePanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_restore"
    bl_label = "Restore and Fill"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, column = panel_settings(context), layout.column(align=True)
        column.prop(settings, "restore_strength", text="Strength")
        column.operator("smooth_segment.restore")
        column = layout.column(align=True)
        column.prop(settings, "fill_part", text="")
        column.operator("smooth_segment.fill")


class SegmentPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_segment"
    bl_label = "Segment"
    bl_options = set()

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        take = current_summary()
        layout.prop(panel_settings(context), "detail", slider=True)
        row = layout.row(align=True)
        row.operator("smooth_segment.segment")
        row.operator("smooth_segment.build_nla")
        segmentation = take and take.slot and records.SEGMENTATION.get(take.slot)
        if not segmentation:
            return
        lines = (
            (behaviour.label, f"{end - start:.1f} s", "", kinds_of(segmentation)[behaviour.label])
            for behaviour, (start, end) in zip(
                segmentation.behaviours, segmentation.spans(), strict=True
            )
        )
        mirror(session().segments, segmentation, len(segmentation.behaviours), lambda: lines)
        row = layout.row()
        row.template_list(
            "SMOOTH_SEGMENT_UL_segments",
            "",
            session(),
            "segments",
            session(),
            "segment_index",
            rows=6,
        )
        column = row.column(align=True)
        for name, icon in (
            ("preview_segment", "PAUSE" if context.screen.is_animation_playing else "PLAY"),
            ("rename_segment", "GREASEPENCIL"),
            ("set_transition", "IPO_EASE_IN_OUT"),
            ("split_segment", "SNAP_MIDPOINT"),
            ("merge_segments", "AUTOMERGE_ON"),
            ("drop_segment", "TRASH"),
        ):
            column.operator(f"smooth_segment.{name}", text="", icon=icon)


class SegmentOptionsPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_segment_options"
    bl_parent_id = SegmentPanel.bl_idname
    bl_label = "Options"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context)
        layout.row().prop(settings, "segment_method", expand=True)
        column = layout.column(align=True)
        column.prop(settings, "behaviours")
        column.prop(settings, "shortest")
        layout.prop(settings, "names")
        layout.prop(settings, "keep_corrections")
        layout.prop(settings, "show_band")


class FeetPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_feet"
    bl_label = "Ground and Feet"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context)
        column = layout.column(align=True)
        column.prop_search(settings, "floor", context.scene, "objects", text="", icon="MESH_GRID")
        row = column.row(align=True)
        row.active = not settings.floor
        row.prop(settings, "floor_height")
        layout.prop(settings, "path")
        column = layout.column()
        for name in ("ground_level", "ground_close_jumps", "ground_soles"):
            column.prop(settings, name)
        layout.operator("smooth_segment.ground")
        column = layout.column(align=True)
        column.operator("smooth_segment.find_contacts")
        column.operator("smooth_segment.mark_contact")
        column = layout.column(align=True)
        column.prop(settings, "lock_strength")
        column.operator("smooth_segment.lock_feet")


CLASSES = (
    RestorePanel,
    SmoothPanel,
    SmoothOptionsPanel,
    SegmentPanel,
    SegmentOptionsPanel,
    FeetPanel,
)
