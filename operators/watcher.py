"""Noticing what Blender does not announce: dragged markers, another take, edited keys."""

from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..algorithms.motion.errors import UserError
from ..scene.armatures import editable_armature
from ..workflows import analyses, inspection
from ..workflows.results import sync_markers
from .running import redraw, session

INTERVAL = 0.3  # seconds


def _follow_markers() -> float:
    # A drag is followed once it ends, so that it can still be cancelled.
    windows = bpy.context.window_manager.windows
    busy = any(
        operator.bl_idname.startswith(("MARKER_OT", "TRANSFORM_OT", "SMOOTH_SEGMENT_OT"))
        for window in windows
        for operator in window.modal_operators
    )
    try:
        if not busy and not bpy.app.is_job_running("RENDER") and sync_markers(editable_armature()):
            redraw()
    except UserError:
        pass  # the panel says what is missing
    return INTERVAL


@persistent
def _forget(*_: Any) -> None:
    inspection.forget()
    session().message = session().warning = ""


@persistent
def _forget_if_edited(scene: Any, depsgraph: Any) -> None:
    if depsgraph.id_type_updated("ACTION") or (
        depsgraph.id_type_updated("ARMATURE") and bpy.context.mode == "EDIT_ARMATURE"
    ):
        inspection.forget()


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    forgetting = (handlers.load_pre, handlers.undo_pre, handlers.redo_pre)
    return [
        *((each, _forget) for each in forgetting),
        (handlers.depsgraph_update_post, _forget_if_edited),
    ]


def register() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)
    if not bpy.app.background:
        bpy.app.timers.register(_follow_markers, first_interval=INTERVAL, persistent=True)


def unregister() -> None:
    if bpy.app.timers.is_registered(_follow_markers):
        bpy.app.timers.unregister(_follow_markers)
    for handlers, handler in _handlers():
        handlers.remove(handler)
    analyses.forget()
    inspection.forget()
