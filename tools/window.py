"""Installs the zip in a Blender with a window, runs the main job and draws every panel and menu.

    blender --factory-startup --python tools/window.py -- ZIP [--capture FILE] [--film|--tabs DIR]

It prints the seconds that enabling and drawing take. With Blender's --enable-event-simulate, it
also drives the character. With --film it photographs the window on each frame with ImageMagick, and
with --tabs the sidebar on each tab. Set BLENDER_USER_RESOURCES to a spare folder.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import bpy
from mathutils import Euler, Vector

MODULE = "bl_ext.user_default.smooth_and_segment"
REDRAWS = 9
FILMED = range(660, 990, 3)  # a jump and a wave, at 20 frames a second

ops: Any = bpy.ops
context: Any = bpy.context
Waits = Iterator[float]  # seconds in which Blender draws


def install(path: str) -> float:
    """The seconds that enabling takes at a later start, when Python has compiled the files."""
    ops.extensions.package_install_files(filepath=path, repo="user_default", enable_on_install=True)
    ops.preferences.addon_disable(module=MODULE)
    for name in [name for name in sys.modules if name.startswith(MODULE)]:
        del sys.modules[name]
    started = time.thread_time()
    ops.preferences.addon_enable(module=MODULE)
    return time.thread_time() - started


def area_of(kind: str) -> Any:
    return next(area for area in context.screen.areas if area.type == kind)


def inside(area: Any) -> Any:
    region = next(region for region in area.regions if region.type == "WINDOW")
    return context.temp_override(area=area, region=region)


def show_sidebar(area: Any) -> Waits:
    area.spaces.active.show_region_ui = True
    yield 0.5
    region = next(region for region in area.regions if region.type == "UI")
    region.active_panel_category = "Smooth & Segment"
    area.tag_redraw()
    yield 0.3


def watch_drawing() -> dict[str, list[float]]:
    """Opens every panel. Gives the seconds of each one's draws, as they come."""
    panels: Any = importlib.import_module(f"{MODULE}.panels")
    spent: dict[str, list[float]] = defaultdict(list)

    def timed(name: str, draw: Callable[..., None]) -> Callable[..., None]:
        def measured(self: Any = None, context: Any = None) -> None:
            started = time.thread_time()
            draw(self, context) if self else draw()
            spent[name].append(time.thread_time() - started)

        return measured

    panels.unregister()
    for cls in panels.CLASSES:
        if issubclass(cls, bpy.types.Panel | bpy.types.Menu):
            cls.bl_options = set(getattr(cls, "bl_options", ())) - {"DEFAULT_CLOSED"}
            cls.draw = timed(cls.bl_idname, cls.draw)
    panels.OVERLAYS = [(s, timed(d.__module__.split(".")[-1], d), m) for s, d, m in panels.OVERLAYS]
    panels.register()
    return spent


def drive(area: Any) -> Waits:
    """With simulated keys. Prints how far the hips have gone while live, and once it is over."""
    armature, state = context.object, context.window_manager.smooth_segment
    ops.smooth_segment.make_clips()
    walk, gone = [{"name": "Walk"}], {}

    def hips() -> Vector:
        return armature.matrix_world @ armature.pose.bones[0].head

    def key(name: str, value: str = "PRESS") -> None:
        context.window.event_simulate(name, value, x=area.x + 99, y=area.y + 99)

    for ending in ("ESC", "RET"):
        context.scene.frame_set(1)
        start, patience = hips(), time.monotonic() + 60
        with inside(area):
            ops.smooth_segment.drive("INVOKE_DEFAULT", clips=walk)
        while state.running and (hips() - start).length < 0.5 and time.monotonic() < patience:
            key("W")
            yield 0.1
        live = (hips() - start).length
        key("W", "RELEASE")
        key(ending)
        while state.running:
            yield 0.1
        if action := armature.animation_data.action:
            context.scene.frame_set(int(action.frame_range[1]))
        context.view_layer.update()
        gone[ending] = live, (hips() - start).length
    print("driven", json.dumps(gone))


def tour(capture: str | None, enabling: float) -> Waits:
    spent, area = watch_drawing(), area_of("VIEW_3D")
    yield from show_sidebar(area)
    ops.smooth_segment.import_capture(
        filepath=capture
    ) if capture else ops.smooth_segment.load_demo()
    area.tag_redraw()
    yield 0.2
    ops.smooth_segment.clean_up(auto=True)
    state, settings = context.window_manager.smooth_segment, context.scene.smooth_segment
    settings.show_ghost = True
    tabs = state.bl_rna.properties["tab"].enum_items.keys()
    for tab in [*tabs, *tabs[:1] * REDRAWS]:
        state.tab = tab
        for each in context.screen.areas:
            each.tag_redraw()
        yield 0.05
    for kind in ("GRAPH_EDITOR", "NLA_EDITOR"):
        area.type = kind
        yield from show_sidebar(area)
    area.type = "VIEW_3D"
    if bpy.app.use_event_simulate and not capture:
        yield from drive(area)
    with inside(area):
        ops.wm.search_menu("INVOKE_DEFAULT")  # F3, which draws every menu to fill its list
    yield 0.3
    medians = {name: statistics.median(each[-REDRAWS:]) for name, each in spent.items()}
    print("seconds", json.dumps({"enabling": enabling, **medians}))


def film(folder: Path) -> Waits:
    """The demo take on the left, and its result on the right."""
    area, timeline = area_of("VIEW_3D"), area_of("DOPESHEET_EDITOR")
    space, right = area.spaces.active, Vector((0.8, 0.6, 0))
    space.show_region_toolbar = space.overlay.show_cursor = False
    space.overlay.show_relationship_lines = space.overlay.show_object_origins = False
    edge = (area.width // 2, area.y - 1)
    context.window.cursor_warp(*edge)
    yield 0.3
    ops.screen.area_move(x=edge[0], y=edge[1], delta=70)  # room for the markers
    yield from show_sidebar(area)
    ops.smooth_segment.load_demo()
    context.object.location -= 1.3 * right
    ops.smooth_segment.load_demo()
    ops.smooth_segment.clean_up(auto=True)
    with inside(timeline):
        ops.action.view_all()
    view = space.region_3d
    view.view_rotation, view.view_distance = Euler((1.45, 0, 0.64)).to_quaternion(), 3.7
    yield 1.0
    centre = None
    for frame in FILMED:
        context.scene.frame_set(frame)
        centre = centre or context.object.pose.bones["Hips"].head - 0.2 * right
        view.view_location = centre
        yield 0.15
        subprocess.run(["import", "-window", "root", folder / f"{frame:04}.png"], check=True)


def tabs(folder: Path) -> Waits:
    area, state = area_of("VIEW_3D"), context.window_manager.smooth_segment
    yield from show_sidebar(area)
    ops.smooth_segment.load_demo()
    ops.smooth_segment.clean_up(auto=True)
    side = next(region for region in area.regions if region.type == "UI")
    crop = f"{side.width}x{side.height}+{side.x}+{context.window.height - side.y - side.height}"
    for number, tab in enumerate(state.bl_rna.properties["tab"].enum_items.keys()):
        state.tab = tab
        for _ in range(3):  # a list fills on one draw, and shows on the next
            area.tag_redraw()
            yield 0.4
        words = ["import", "-window", "root", "-crop", crop, f"{folder}/{number}.png"]
        subprocess.run(words, check=True)


def play(steps: Waits) -> None:
    """Ends Blender after the last."""

    def step() -> float:
        try:
            with context.temp_override(window=context.window_manager.windows[0]):
                return next(steps)
        except StopIteration:
            status = 0
        except Exception:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        os._exit(status)

    bpy.app.timers.register(step, first_interval=0.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip")
    parser.add_argument("--capture")
    parser.add_argument("--film", type=Path)
    parser.add_argument("--tabs", type=Path)
    given = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])
    context.preferences.view.show_splash = False
    bpy.data.batch_remove(list(bpy.data.objects))
    enabling = install(given.zip)
    if given.tabs:
        play(tabs(given.tabs))
    else:
        play(film(given.film) if given.film else tour(given.capture, enabling))


if __name__ == "__main__":
    main()
