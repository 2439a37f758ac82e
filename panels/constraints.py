"""Fitting a take to the scene: warp, goals and jumps."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.options import panel_settings
from ..operators.sequence_list import list_of
from ..scene import armatures, units
from ..workflows.constraints import kinds
from .common import InSidebar, SubPanel, paragraph
from .lists import RowList


class FitPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_fit"
    bl_label = "Fit to Scene"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context).fit
        column = layout.column(align=True)
        column.prop(settings, "target", text="", icon="EMPTY_AXIS", placeholder="Target")
        if settings.target:
            column.prop_search(settings, "bone", armatures.active_armature().pose, "bones", text="")
        column.prop(settings, "falloff")
        if not settings.target:
            paragraph(layout, context, "Choose an empty, or pose the character", "INFO")
        layout.operator("smooth_segment.warp")


class InFit(InSidebar):
    bl_parent_id = FitPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}  # type: Any


class GoalsList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_goals"

    def draw_row(self, layout: Any, item: Any) -> None:
        layout.prop(item, "is_on", text="")
        name = item.bone.rpartition(":")[2]
        layout.label(text=f"{kinds.KINDS[item.kind][0]} {name}", translate=False)


class GoalsPanel(InFit, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_goals"
    bl_label = "Goals"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        goals, row = list_of(armatures.active_armature()).goals, layout.row()
        row.template_list(GoalsList.bl_idname, "", goals, "rows", goals, "index", rows=3)
        buttons = row.column(align=True)
        buttons.operator_menu_enum("smooth_segment.add_goal", "kind", text="", icon="ADD")
        buttons.operator("smooth_segment.remove_goal", text="", icon="REMOVE")
        if 0 <= goals.index < len(goals.rows):
            _draw_goal(layout.column(align=True), goals.rows[goals.index])
        layout.operator("smooth_segment.solve_goals")


def _draw_goal(column: Any, goal: Any) -> None:
    column.prop(goal, "kind", text="")
    column.prop_search(goal, "bone", armatures.active_armature().pose, "bones", text="")
    if goal.kind in {"BELOW", "ABOVE"}:
        column.prop(goal, "height")
    else:
        column.prop(goal, "object", text="")
    if goal.kind == "REACH":
        column.prop(goal, "frame_start", text="Frame")
    else:
        column.prop(goal, "frame_start")
        column.prop(goal, "frame_end")
    column.prop(goal, "falloff")
    if goal.kind == "PIN":
        column.prop(goal, "turns_along")
    if goal.miss >= 0:
        column.label(text=f"Last miss: {units.length_text(goal.miss)}")


class JumpPanel(InFit, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_jump"
    bl_label = "Jump"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        column.prop(panel_settings(context).fit, "higher")
        column.prop(panel_settings(context).fit, "longer")
        layout.operator("smooth_segment.change_jump")


CLASSES = (GoalsList, FitPanel, GoalsPanel, JumpPanel)
