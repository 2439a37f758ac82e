"""The active bone's path before and after, in the viewport."""

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..algorithms.motion.errors import UserError
from ..operators.options import panel_settings
from ..scene.armatures import active_armature
from ..workflows import inspection

COLOURS = ((1.0, 0.25, 0.2, 0.9), (0.3, 1.0, 0.4, 1.0))  # before, after
WIDTH = 2.0  # pixels


def draw() -> None:
    context = bpy.context
    space: Any = context.space_data
    if not panel_settings(context).show_trails or not space.overlay.show_overlays:
        return
    try:
        armature: Any = active_armature()
        bone = armature.data.bones.active
        frame = context.scene.frame_current_final
        slots = inspection.before_and_after(armature) if bone else ()
        paths = [inspection.trail(armature, slot, bone.name, frame) for slot in slots]
    except UserError:
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    gpu.state.blend_set("ALPHA")
    for path, colour in zip(paths, COLOURS, strict=False):
        content: Any = {"pos": np.ascontiguousarray(path, np.float32)}
        shader.uniform_float("viewportSize", (context.region.width, context.region.height))
        shader.uniform_float("lineWidth", WIDTH * context.preferences.system.ui_scale)
        shader.uniform_float("color", colour)
        batch_for_shader(shader, "LINE_STRIP", content).draw(shader)
    gpu.state.blend_set("NONE")
