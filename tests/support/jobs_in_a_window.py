"""Run by test_window.py, in a Blender with a window: long jobs, the stack and handles."""

import importlib
import json
import runpy
import sys
import threading
import time
from pathlib import Path

import bpy

window = runpy.run_path(str(Path(__file__).parents[2] / "tools" / "window.py"))
ops, context = bpy.ops.smooth_segment, bpy.context


def state():
    return context.window_manager.smooth_segment


def press(key, where=None, **modifiers):
    for value in ("PRESS", "RELEASE"):
        (where or context.window).event_simulate(key, value, x=300, y=300, **modifiers)


def until(holds):
    patience = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < patience
        yield 0.05


def facts():
    return {"actions": bpy.data.actions.keys(), "message": state().message + state().warning}


def by_hand(seen):
    """Drags a handle down with G, Z and a number, then keys a bone with I."""
    armature, area = context.object, window["area_of"]("VIEW_3D")

    def hips():
        return (armature.matrix_world @ armature.pose.bones[0].head).z

    def type_in(*keys):
        for key, text in keys:
            at = {"x": area.x + 200, "y": area.y + 200}
            context.window.event_simulate("MOUSEMOVE", "NOTHING", **at)
            context.window.event_simulate(key, "PRESS", **({"unicode": text} if text else {}), **at)
            context.window.event_simulate(key, "RELEASE", **at)
            yield 0.2

    ops.clean_up("EXEC_DEFAULT", True)
    context.scene.frame_set(10)
    start = hips()
    ops.add_handle("EXEC_DEFAULT", True, part="HIPS", frame_start=5, frame_end=20)
    yield from type_in(("G", ""), ("Z", ""), ("MINUS", "-"), ("PERIOD", "."), ("TWO", "2"))
    yield from until(lambda: context.object.location.z < -0.19)
    yield 0.5
    dragged = hips() - start
    yield from type_in(("RET", ""))
    yield from until(lambda: not context.window.modal_operators)
    ops.apply_handles("EXEC_DEFAULT", True)
    yield 0.2
    seen["handle"] = dragged, hips() - start

    bpy.ops.object.mode_set(mode="POSE")
    bpy.ops.pose.select_all(action="SELECT")
    yield from type_in(("I", ""))
    yield from until(lambda: armature.animation_data.action)
    context.scene.frame_set(28)
    seen["keyed"] = armature.animation_data.action_blend_type, hips() - start


def scenario(worker):
    seen = {}
    ops.load_demo("EXEC_DEFAULT", True)
    patience, worker.AT_ONCE = worker.AT_ONCE, 0  # so that every job is a long one

    assert ops.clean_up("INVOKE_DEFAULT", True) == {"RUNNING_MODAL"}
    process = worker._workers[0].process
    yield from until(lambda: state().progress > 0)
    seen["threads"], seen["others_wait"] = threading.active_count(), not ops.mirror.poll()
    press("ESC")
    yield from until(lambda: not state().running)
    seen["escaped"] = facts() | {"ended": process.poll() is not None}

    bpy.ops.wm.window_new()
    yield 0.5
    ops.set_rate("EXEC_DEFAULT", True, rate=50)
    ops.smooth("INVOKE_DEFAULT", True)
    second = context.window_manager.windows[1]
    second.event_simulate("MOUSEMOVE", "NOTHING", x=300, y=300)
    press("Z", second, ctrl=True)
    yield from until(lambda: not state().running)
    seen["undone"] = facts()

    ops.smooth("INVOKE_DEFAULT", True)
    yield from until(lambda: not state().running)
    seen["finished"] = facts()

    first = bpy.data.actions["Demo smooth"].session_uid
    yield from window["show_sidebar"](window["area_of"]("VIEW_3D"))
    state().stack[0].smooth_strength = 2.5
    yield from until(lambda: bpy.data.actions["Demo smooth"].session_uid != first)
    yield 1.0
    seen["adjusted"] = facts() | {"strength": state().stack[0].smooth_strength}
    bpy.ops.ed.undo()
    yield 0.2
    seen["strength_after_undo"] = state().stack[0].smooth_strength

    worker.AT_ONCE = worker.GLANCE = 60 * patience  # however busy the machine is
    seen["small"] = [*ops.trim("EXEC_DEFAULT", frame_end=30), *ops.mirror("INVOKE_DEFAULT")]
    yield from by_hand(seen)
    print("seen", json.dumps(seen))
    worker.stop()


context.preferences.view.show_splash = False
window["install"](sys.argv[-1])
window["play"](scenario(importlib.import_module(f"{window['MODULE']}.workflows.background.worker")))
