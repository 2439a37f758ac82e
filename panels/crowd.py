"""Crowds and flocks, and the training of their network."""

from typing import Any

from bpy.types import Context, Panel

from ..algorithms.motion.errors import UserError
from ..operators.crowd import fitness
from ..operators.crowd.tools import TrainCrowd
from ..operators.options import panel_settings
from ..operators.running import session
from ..workflows.crowd import training
from .common import SubPanel, paragraph


def _field(layout: Any, settings: Any, name: str, label: str) -> None:
    row = layout.split(factor=0.36, align=True)
    row.label(text=label)
    row.prop(settings, name, text="")


class WithAnyObject(SubPanel):
    @classmethod
    def poll(cls, context: Context) -> bool:
        """A flock needs no armature, and the animator selects goals and paths."""
        return bool(context.scene.objects)


class CrowdPanel(WithAnyObject, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_crowd"
    bl_label = "Crowd"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context)
        layout.row().prop(settings, "crowd_kind", expand=True)
        layout.prop(settings, "crowd_behaviour", text="")
        goal = {"GOAL": "Goal", "FOLLOW": "Leader"}.get(settings.crowd_behaviour)
        column = layout.column()
        if settings.crowd_kind == "FLOCK":
            _field(column, settings, "crowd_rider", "Rider")
        else:
            _field(column, settings, "crowd_ground", "Ground")
        _field(column, settings, "crowd_area", "Start")
        if goal:
            _field(column, settings, "crowd_goal", goal)
        _field(column, settings, "crowd_obstacles", "Obstacles")
        column.prop(settings, "crowd_two_streams")
        if settings.crowd_two_streams:
            _field(column, settings, "crowd_other_area", "Start")
            if goal:
                _field(column, settings, "crowd_other_goal", goal)
        column = layout.column(align=True)
        for name in ("count", "speed", "variety", "seed"):
            column.prop(settings, f"crowd_{name}")
        column = layout.column(align=True)
        column.operator("smooth_segment.preview_crowd", icon="CURVE_DATA")
        column.operator("smooth_segment.bind_crowd", icon="CON_FOLLOWPATH")
        row = layout.row(align=True)
        row.scale_y = 1.4
        row.operator("smooth_segment.crowd", icon="COMMUNITY")
        row.operator("smooth_segment.remove_crowd", text="", icon="TRASH")


class SteeringPanel(WithAnyObject, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_crowd_steering"
    bl_parent_id = CrowdPanel.bl_idname
    bl_label = "Steering"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        try:
            own = training.NETWORK.get(context.scene)
        except UserError as error:
            paragraph(layout, context, str(error), "ERROR")
            return
        column = layout.column(align=True)
        for name in ("crowd_population", "crowd_generations"):
            column.prop(panel_settings(context), name)
        layout.operator("smooth_segment.train_crowd")
        state, curve = session(), own.curve if own else ()
        if state.running == TrainCrowd.bl_label:
            curve = tuple(fitness.growing)
            layout.progress(factor=state.progress, text=f"{state.progress:.0%}   Esc to stop")
        if curve:
            layout.template_icon(fitness.icon(curve), scale=6)
            layout.label(text=f"Fitness {curve[0]:.2f} to {curve[-1]:.2f}")
        if own:
            layout.operator("smooth_segment.reset_crowd_network")


CLASSES = (CrowdPanel, SteeringPanel)
