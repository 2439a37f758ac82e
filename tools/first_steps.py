"""Follows docs/first-ten-minutes.md in a Blender with a window, and photographs its steps.

    blender --factory-startup --python tools/first_steps.py -- ZIP CAPTURES FOLDER

It presses the buttons as the panel does, and fails if the walk does not come out as a good loop.
"""

import json
import runpy
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
from mathutils import Euler

window = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("window.py"))))
ops: Any = bpy.ops
context: Any = bpy.context
Waits = Iterator[float]


def press(operator: Any, **arguments: Any) -> Waits:
    state = context.window_manager.smooth_segment
    with window.inside(window.area_of("VIEW_3D")):
        operator("INVOKE_DEFAULT", **arguments)
    while state.running:
        yield 0.2
    print(state.message, state.warning)


def look(at: tuple[float, float, float], tilt: float, turn: float, distance: float) -> None:
    view = window.area_of("VIEW_3D").spaces.active.region_3d
    view.view_location, view.view_distance = at, distance
    view.view_rotation = Euler((tilt, 0, turn)).to_quaternion()


def photograph(path: Path, frame: int) -> Waits:
    """The viewport and the Timeline. New panels take a few redraws to find their places."""
    context.scene.frame_set(frame)
    with window.inside(window.area_of("DOPESHEET_EDITOR")):
        ops.action.view_all()
    for _ in range(4):
        for area in context.screen.areas:
            area.tag_redraw()
        yield 0.4
    area, bottom = window.area_of("VIEW_3D"), window.area_of("DOPESHEET_EDITOR").y
    top = area.y + area.height - 54  # under the headers
    box = f"{area.width}x{top - bottom}+{area.x}+{context.window.height - top}"
    subprocess.run(["import", "-window", "root", "-crop", box, "+repage", path], check=True)


def steps(captures: Path, folder: Path) -> Waits:
    tools, area = ops.smooth_segment, window.area_of("VIEW_3D")
    space, settings = area.spaces.active, context.scene.smooth_segment
    space.show_region_toolbar = space.show_gizmo = space.overlay.show_text = False
    space.overlay.show_cursor = space.overlay.show_relationship_lines = False
    space.overlay.show_object_origins = False
    yield from window.show_sidebar(area)

    yield from press(tools.import_capture, filepath=str(captures / "pairs" / "video_walk.bvh"))
    take = context.object
    yield from press(tools.diagnose)
    look((1.1, 0, 0.7), 1.57, 0, 2.9)
    with window.inside(area):
        ops.view3d.view_axis(type="FRONT")  # in which the floor is a line
    yield from photograph(folder / "first-faults.png", 28)

    yield from press(tools.clean_up)
    settings.show_ghost = True
    yield from photograph(folder / "first-cleaned.png", 28)
    settings.show_ghost = False

    ops.import_scene.gltf(filepath=str(captures / "characters" / "unreal_names.glb"))
    character = context.object
    ops.object.select_all(action="DESELECT")
    context.view_layer.objects.active = take
    settings.retarget.target, settings.game_set_engine = character, "GODOT"
    context.window_manager.smooth_segment.tab = "DELIVER"
    yield from press(tools.make_game_set, filepath=str(folder / "hero.glb"), engine="GODOT")
    (clip,) = json.loads((folder / "hero.json").read_bytes())["clips"]
    assert clip["loop"] and not clip["poor"], clip
    yield from press(tools.preview_game_clip, index=0)
    ops.screen.animation_cancel()
    space.overlay.show_bones = False
    space.region_3d.view_perspective = "PERSP"
    look((0.3, -0.4, 0.85), 1.45, 1.0, 3.0)
    yield from photograph(folder / "first-game-set.png", 24)


if __name__ == "__main__":
    archive, captures, folder = sys.argv[sys.argv.index("--") + 1 :]
    context.preferences.view.show_splash = False
    context.preferences.view.smooth_view = 0
    bpy.data.batch_remove(list(bpy.data.objects))
    window.install(archive)
    window.play(steps(Path(captures).resolve(), Path(folder).resolve()))
