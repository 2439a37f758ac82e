"""Locomotion: a path or the keys, the examples, and what they cover."""

from typing import Any

from bpy.types import Context, Panel
from bpy.utils.units import to_string

from ..algorithms.motion.errors import UserError
from ..operators.options import panel_settings
from ..operators.sequence_list import list_of
from ..scene import armatures
from ..workflows.job import counted
from ..workflows.locomotion import examples
from .common import ArmaturePanel, InSidebar, paragraph
from .lists import RowList


class LocomotionPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_locomotion"
    bl_label = "Locomotion"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, column = panel_settings(context).locomotion, layout.column(align=True)
        column.prop(settings, "path", text="", icon="CURVE_DATA", placeholder="Path")
        column.prop(settings, "ground", text="", icon="MESH_GRID", placeholder="Ground")
        column.prop(settings, "obstacles", text="", placeholder="Obstacles")
        column = layout.column(align=True)
        column.prop(settings, "speed")
        column.prop(settings, "gait", text="")
        row = column.row(align=True)
        row.prop(settings, "from_standing", toggle=True)
        row.prop(settings, "to_standing", toggle=True)
        layout.operator("smooth_segment.follow_path", icon="CON_FOLLOWPATH")
        column = layout.column(align=True)
        column.prop(settings, "leader", text="", placeholder="Leader")
        row = column.row(align=True)
        row.prop(settings, "stick_x")
        row.prop(settings, "stick_y")
        column.operator("smooth_segment.drive", icon="PLAY")


class ExamplesList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_locomotion_examples"

    def draw_row(self, layout: Any, item: Any) -> None:
        name, icon = (item.action.name, "ACTION") if item.action else ("Missing clip", "ERROR")
        layout.label(text=name, icon=icon, translate=False)


class ExamplesPanel(InSidebar, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_locomotion_examples"
    bl_parent_id = LocomotionPanel.bl_idname
    bl_label = "Examples"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        armature, row = armatures.active_armature(), layout.row()
        listed = list_of(armature).examples
        row.template_list(ExamplesList.bl_idname, "", listed, "rows", listed, "index", rows=3)
        buttons = row.column(align=True)
        buttons.operator("smooth_segment.add_locomotion_examples", text="", icon="ADD")
        buttons.operator("smooth_segment.remove_locomotion_example", text="", icon="REMOVE")
        if not listed.rows:
            paragraph(layout, context, "Without any, the current take serves", "INFO")
        column = layout.column(align=True)
        column.operator("smooth_segment.add_demo_examples")
        column.operator("smooth_segment.analyse_locomotion")
        try:
            if coverage := examples.COVERAGE.get(armature):
                _draw_coverage(layout, context, coverage)
        except UserError as error:
            paragraph(layout, context, str(error), "ERROR")


def _draw_coverage(layout: Any, context: Context, coverage: "examples.Coverage") -> None:
    column = layout.column(align=True)
    column.label(text=f"{counted(len(coverage.steps), 'step')}, {coverage.dropped} dropped")
    unit = context.scene.unit_settings
    for gait, speeds in zip(coverage.gaits, coverage.speeds, strict=True):
        texts = (
            to_string(unit.system, "VELOCITY", v * unit.scale_length, precision=2) for v in speeds
        )
        column.label(text=f"{gait}: {' to '.join(texts)}")
    width, counts = coverage.chart
    chart = layout.box().column(align=True)
    chart.label(text="Speed against °/s")
    lines = [("", *(f"{turn}" for turn in coverage.turns))]
    lines += [
        (f"{band * width:g}", *(str(n or "·") for n in row)) for band, row in enumerate(counts)
    ]
    for number, cells in enumerate(lines):
        row = chart.row(align=True)
        for place, text in enumerate(cells):
            cell = row.row()
            cell.active = bool(number and place)
            cell.label(text=text)
    if coverage.missing:
        paragraph(layout, context, f"Missing: {', '.join(coverage.missing)}", "ERROR")


CLASSES = (ExamplesList, LocomotionPanel, ExamplesPanel)
