"""The take as it was before, as a stick figure beside the result."""

from typing import Any

import bpy

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.deferred import np
from ..operators.options import panel_settings
from ..scene import armatures, records
from ..workflows import inspection
from .trails import COLOURS, draw_line

BESIDE = 0.9  # sizes to the viewer's left


def draw() -> None:
    context: Any = bpy.context
    if not panel_settings(context).show_ghost or not context.space_data.overlay.show_overlays:
        return
    try:
        armature = armatures.active_armature()
        if records.AFTER.get(armature):  # it plays the source itself
            return
        source = inspection.before_and_after(armature)[0]
        line, size = inspection.stick_figure(armature, source, context.scene.frame_current_final)
    except UserError:
        return
    right = np.array(context.region_data.view_matrix)[0, :3]
    draw_line(line - BESIDE * size * right, COLOURS[0])
