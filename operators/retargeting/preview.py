"""Retargeting again whenever an adjustment has come to rest."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Context

from ..options import panel_settings
from ..running import is_busy

SETTLING = 0.15  # seconds for which a slider must rest


def ask(owner: Any, context: Context) -> None:
    settings = panel_settings(context).retarget
    if settings.live and owner.id_data == settings.target:
        cancel()
        bpy.app.timers.register(run, first_interval=SETTLING)


def run() -> float | None:
    if is_busy():
        return SETTLING
    ops: Any = bpy.ops
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    # The panel shows why an operator refused.
    with suppress(RuntimeError), bpy.context.temp_override(window=window):
        ops.smooth_segment.retarget("INVOKE_DEFAULT", True, preview=True)
    return None


def cancel() -> None:
    if bpy.app.timers.is_registered(run):
        bpy.app.timers.unregister(run)
