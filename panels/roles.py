"""Bone Roles: their list in the sidebar, and the same bones drawn on the figure."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import blf
import bpy
import gpu
from bpy.types import Context, Object, Panel
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from gpu_extras.presets import draw_circle_2d
from mathutils import Vector

from ..algorithms.body.roles import Part
from ..algorithms.motion.errors import UserError
from ..operators.options import panel_settings
from ..operators.roles import role_label
from ..scene import armatures, records
from ..workflows import roles as workflows_roles
from .common import ArmaturePanel, paragraph

if TYPE_CHECKING:
    from ..algorithms.body.anatomy import Anatomy

# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = {"LEFT": (0.34, 0.71, 0.91, 1), "RIGHT": (0.94, 0.89, 0.26, 1)}
MIDDLE, UNSURE = (1, 1, 1, 1), (1, 0.25, 0.45, 1)
WIDTH, JOINT, TEXT, GAP = 4, 5, 12, 12  # pixels at an interface scale of 1


class RolesPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_roles"
    bl_label = "Bone Roles"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        armature = armatures.active_armature()
        chosen = records.ROLES.get(armature) or {}
        layout.prop(panel_settings(context), "show_roles", icon="HIDE_OFF")
        try:
            anatomy = workflows_roles.anatomy_of(armature)
            found, doubts = anatomy.roles(), anatomy.doubts()
        except UserError as error:
            found, doubts = {}, []
            paragraph(layout, context, str(error), "ERROR")
        if doubts:
            paragraph(layout, context, "Check the red bones, then correct or confirm", "ERROR")
            layout.operator("smooth_segment.confirm_roles", icon="CHECKMARK")
        for part in Part:
            column = layout.column(align=True)
            column.alert = part in doubts
            for role in part.roles:
                bone = chosen.get(role) or found.get(role, "")
                row = column.split(factor=0.45, align=True)
                row.label(text=role_label(role))
                button = row.operator(
                    "smooth_segment.set_role",
                    text=bone or "None",
                    depress=role in chosen,
                    translate=False,
                )
                button.role, button.bone = role.upper(), bone


def strokes(armature: Object, anatomy: "Anatomy") -> Iterator[tuple[Part, str, list[Vector]]]:
    """Each part that was found, its label, and its joints in the world as the armature stands."""
    roles, bones = anatomy.roles(), armature.pose.bones
    for part in Part:
        if own := [bones[roles[role]] for role in part.roles if role in roles]:
            points = [bone.head for bone in own]
            if part is not Part.TORSO and part.roles[2:] and part.roles[2] not in roles:
                points.append(own[-1].tail)  # the limb has no hand or foot
            unsure = part in anatomy.doubts()
            label = f"{part.value}? {anatomy.confidence[part]:.0%}" if unsure else part.value
            yield part, label, [armature.matrix_world @ point for point in points]


def draw() -> None:
    context: Any = bpy.context
    if not panel_settings(context).show_roles or not context.space_data.overlay.show_overlays:
        return
    try:
        armature = armatures.active_armature()
        if armature.mode == "EDIT":
            return
        anatomy = workflows_roles.anatomy_of(armature)
    except UserError:
        return
    region, scale = context.region, context.preferences.system.ui_scale
    drawn = []
    for part, label, points in strokes(armature, anatomy):
        flat: list[Any] = [location_3d_to_region_2d(region, context.region_data, p) for p in points]
        if None not in flat:  # as behind the viewer
            drawn.append((part, label, flat))
    middles = {part.name: flat[:2][-1].x for part, _, flat in drawn}
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    blf.size(0, TEXT * scale)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)
    for part, label, flat in drawn:
        side, _, limb = part.name.partition("_")
        colour = UNSURE if part in anatomy.doubts() else COLOURS.get(side, MIDDLE)
        gpu.state.blend_set("ALPHA")
        shader.bind()
        shader.uniform_float("viewportSize", (region.width, region.height))
        shader.uniform_float("lineWidth", WIDTH * scale)
        shader.uniform_float("color", colour)
        content: Any = {"pos": [point.to_3d() for point in flat]}
        batch_for_shader(shader, "LINE_STRIP", content).draw(shader)
        for point in flat:
            draw_circle_2d(point, colour, JOINT * scale, segments=16)
        x, y = (flat[0] + flat[1]) / 2 if part is Part.TORSO and flat[1:] else flat[:2][-1]
        twin = middles.get(f"{'RIGHT' if side == 'LEFT' else 'LEFT'}_{limb}", x)
        x += -GAP * scale - blf.dimensions(0, label)[0] if x < twin else GAP * scale
        blf.color(0, *colour)
        blf.position(0, x, y, 0)
        blf.draw(0, label)
    blf.disable(0, blf.SHADOW)
    gpu.state.blend_set("NONE")
