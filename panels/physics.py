"""The Physics panel, and in the viewport the centre of mass, its arc and the support."""

from typing import Any

import bpy
from bpy.types import Context, Panel

from ..algorithms.motion.errors import UserError
from ..operators.options import panel_settings
from ..scene import armatures
from ..workflows.constraints import balance_view
from ..workflows.steps.make_physical import STEP, WORLD, world_of
from .common import SubPanel, paragraph
from .trails import draw_line

COLOURS = {
    "CENTRE": (1.0, 0.85, 0.1, 1.0),
    "PATH": (1.0, 0.85, 0.1, 0.6),
    "FREE_FALL": (0.2, 0.8, 1.0, 1.0),
    "SUPPORT": (1.0, 1.0, 1.0, 0.9),
    "FORCE": (0.3, 1.0, 0.4, 1.0),
    "EXCESS": (1.0, 0.25, 0.2, 1.0),
}


class PhysicsPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_physics"
    bl_label = "Physics"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context)
        layout.prop(settings, "show_balance")
        if settings.show_balance and (why := balance_view.why_not(armatures.active_armature())):
            paragraph(layout, context, why, "INFO")
        carrying = ("hand", "body_mass") if settings.physical_weight else ()
        frames = ("frame_start", "frame_end") if settings.physical_use_range else ()
        for names in (
            ("keep", "hold"),
            ("weight", *carrying),
            ("effort", "tolerance", "gravity", "friction"),
            ("use_range", *frames),
        ):
            column = layout.column(align=True)
            for name in names:
                column.prop(settings, f"physical_{name}")
        layout.operator("smooth_segment.make_physical")


def draw() -> None:
    context: Any = bpy.context
    settings, scene = panel_settings(context), context.scene
    if not settings.show_balance or not context.space_data.overlay.show_overlays:
        return
    chosen = {name: getattr(settings, STEP.key(name)) for name in WORLD}
    world = world_of(chosen, scene.unit_settings.scale_length)
    try:
        armature = armatures.active_armature()
        if armature.mode == "EDIT":
            return
        lines = balance_view.lines(armature, scene.frame_current_final, world)
    except UserError:
        return
    for name, points in lines:
        draw_line(points, COLOURS[name])
