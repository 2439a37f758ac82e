"""Noticing what Blender does not announce: dragged markers, another take, edited keys."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..algorithms.motion.errors import UserError
from ..scene import armatures, caches, records
from ..scene.caches import Until
from ..workflows import first_keys, handling, results
from ..workflows.background import worker
from ..workflows.job import Outcome
from .running import announce, interrupt, redraw, session

INTERVAL = 0.3  # seconds
EDITING = ("MARKER_OT", "TRANSFORM_OT", "SMOOTH_SEGMENT_OT")


def any_edits(operators: Iterable[Any]) -> bool:
    """Blender lists None for a handler whose operator is gone."""
    return any(each and each.bl_idname.startswith(EDITING) for each in operators)


def is_editing() -> bool:
    """Whether a drag or a tool of ours is under way, in any window."""
    return any(any_edits(each.modal_operators) for each in bpy.context.window_manager.windows)


def _may_act() -> bool:
    """A file without animation never has the tools loaded."""
    return bool(bpy.data.actions) and not bpy.app.is_job_running("RENDER")


def _follow_markers() -> float:
    # A drag is followed once it ends, so that it can still be cancelled.
    with suppress(UserError):  # the panel says what is missing
        is_free = _may_act() and not is_editing()
        if is_free and records.HAS_HANDLES.get(bpy.context.scene):
            handling.update(may_play=True)
        elif is_free and results.sync_markers(armatures.editable_armature()):
            redraw()
    return INTERVAL


@persistent
def _undoing(*_: Any) -> None:
    interrupt()
    caches.forget(Until.EDIT)
    session().message = session().warning = ""


@persistent
def _loading(*_: Any) -> None:
    _undoing()
    caches.forget(Until.LOAD)


@persistent
def _forget_if_edited(scene: Any, depsgraph: Any) -> None:
    if depsgraph.id_type_updated("ACTION") or (
        depsgraph.id_type_updated("ARMATURE") and bpy.context.mode == "EDIT_ARMATURE"
    ):
        caches.forget(Until.EDIT)


@persistent
def _follow_handles(*_: Any) -> None:
    with suppress(UserError):  # Apply says what is missing
        if _may_act() and records.HAS_HANDLES.get(bpy.context.scene):
            handling.update()


@persistent
def _adopt_first_key(*_: Any) -> None:
    with suppress(UserError):
        if _may_act() and first_keys.adopt(armatures.editable_armature()):
            announce(Outcome("The key is in a new layer, and adds to the performance"))


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.undo_pre, _undoing),
        (handlers.redo_pre, _undoing),
        (handlers.load_pre, _loading),
        (handlers.depsgraph_update_post, _forget_if_edited),
        (handlers.depsgraph_update_post, _follow_handles),
        (handlers.depsgraph_update_post, _adopt_first_key),
        (handlers.frame_change_post, _follow_handles),
        (handlers.frame_change_pre, _adopt_first_key),
        (handlers.save_pre, _adopt_first_key),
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
    worker.stop()
    caches.forget()
