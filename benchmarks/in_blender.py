"""Putting takes into an empty Blender scene, and reading what it plays."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import playback
from bpy.types import Object

from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array
from ..scene.importing import add_motion
from ..workflows.captures import import_capture


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def imported(path: Path) -> Object:
    empty_scene()
    return import_capture(path).run().armature


def staged(*motions: Motion) -> Object:
    """The first motion's armature. The motions become the actions "0", "1" and so on."""
    empty_scene()
    armatures = [add_motion(motion, str(number))[0] for number, motion in enumerate(motions)]
    for other in armatures[1:]:
        bpy.data.objects.remove(other)
    bpy.context.view_layer.objects.active = armatures[0]
    return armatures[0]


def heads(armature: Object, count: int, names: Iterable[str] | None = None) -> Array:
    """(count, bones, 3) from frame 1 on, in the order of `names`."""
    points = playback.sample(armature, range(1, count + 1))
    return points[:, [armature.pose.bones.find(name) for name in names]] if names else points


@contextmanager
def graph_editor() -> Iterator[None]:
    """The context that Blender's own filters need, with every key selected."""
    window = bpy.context.window_manager.windows[0]
    area: Any = window.screen.areas[0]
    area.type = "GRAPH_EDITOR"
    area.spaces.active.dopesheet.show_only_selected = False
    region = next(region for region in area.regions if region.type == "WINDOW")
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.ops.graph.select_all(action="SELECT")
        yield
