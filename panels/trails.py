"""The active bone's path before and after, in the viewport."""

from typing import TYPE_CHECKING, Any

import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.deferred import np
from ..operators.options import panel_settings
from ..scene import armatures
from ..workflows import inspection

if TYPE_CHECKING:
    from ..algorithms.numerics.arrays import Array

COLOURS = ((1.0, 0.25, 0.2, 0.9), (0.3, 1.0, 0.4, 1.0))  # before, after
WIDTH = 2.0  # pixels


def draw() -> None:
    context = bpy.context
    space: Any = context.space_data
    if not panel_settings(context).show_trails or not space.overlay.show_overlays:
        return
    try:
        armature: Any = armatures.active_armature()
        bone = armature.data.bones.active
        frame = context.scene.frame_current_final
        slots = inspection.before_and_after(armature) if bone else ()
        paths = [inspection.trail(armature, slot, bone.name, frame) for slot in slots]
    except UserError:
        return
    for path, colour in zip(paths, COLOURS, strict=False):
        draw_line(path, colour)


def draw_line(points: "Array", colour: tuple[float, ...], width: float = WIDTH) -> None:
    """Through places (count, 3) in the world."""
    context, shader = bpy.context, gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    content: Any = {"pos": np.ascontiguousarray(points, np.float32)}
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("viewportSize", (context.region.width, context.region.height))
    shader.uniform_float("lineWidth", width * context.preferences.system.ui_scale)
    shader.uniform_float("color", colour)
    batch_for_shader(shader, "LINE_STRIP", content).draw(shader)
    gpu.state.blend_set("NONE")
