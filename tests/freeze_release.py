"""Records in released/VERSION what this version offers and stores, for later ones to honour."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Quaternion

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = {"strength": 1.5, "lock_feet": True}
ADJUSTED = {"turns": {"Head": (0.1, 0.0, 0.0)}}


def use_the_other_tools() -> None:
    """On an armature called Walker, each tool that stores something."""
    from smooth_and_segment.algorithms.motion.kinematics import forward
    from support import stage
    from support.characters import add_character
    from support.markers import add_empties
    from support.paths import linked

    ops: Any = stage.ops
    walk = stage.performance("walk", rate=12.0).cut(0, 48)
    stage.add(walk.cut(0, 44), "Shorter")
    target = add_character().name
    stage.add(walk, "Walker")
    ops.match_bones(target=target)
    ops.add_goal(kind="BELOW", bone="Head", height=1.45)
    ops.add_verb(name="Verb")
    ops.add_adverb(name="Brief")
    ops.add_example()
    bpy.context.scene.smooth_segment.edit.verbs[0].adverbs[0].value = 1
    ops.add_example(action="Shorter")
    ops.add_locomotion_examples()
    ops.analyse_locomotion()
    linked("Goal").location = (0, -9, 0)
    ops.train_crowd(count=6, goal="Goal", population=10, generations=2)
    ops.preview_crowd(count=2, goal="Goal")
    heads = forward(walk).heads[:, 1:].swapaxes(0, 1)
    markers = add_empties({f"M{number}": path for number, path in enumerate(heads)})
    ops.attach_markers(collection=markers, frame=1)


def save_blend(folder: Path) -> None:
    from smooth_and_segment.scene import records
    from support import stage
    from support.command import noisy
    from support.surface import stored_settings

    ops: Any = stage.ops
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    use_the_other_tools()
    stage.add(stage.performance("jump", rate=12.0).cut(0, 36), "Sequence")
    ops.sequence(clips=[{"name": "Sequence"}] * 2)
    armature = stage.add(noisy("walk", "wave", rate=12.0), "Demo")
    ops.set_role(role="HEAD", bone="Head")
    ops.clean_up(**SETTINGS)
    ops.find_contacts()
    scene: Any = bpy.context.scene
    scene.smooth_segment.strength = SETTINGS["strength"]
    take, frames = stage.current(armature), list(range(1, scene.frame_end, 40))
    expected = {
        "frames": frames,
        "heads": stage.played(armature, frames)[:, :, 0].round(4).tolist(),
        "markers": stage.marker_list(),
        "labels": [each.label for each in records.SEGMENTATION.get(take).behaviours],
        "repairs": len(records.REPAIRS.get(take)),
        "settings": stored_settings(),
    }
    (folder / "demo.expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")
    save_as(folder / "demo.blend")


def save_as(path: Path) -> None:
    with tempfile.TemporaryDirectory() as neutral:  # a .blend remembers where it was saved
        bpy.ops.wm.save_as_mainfile(filepath=f"{neutral}/{path.name}", compress=True)
        shutil.copy(f"{neutral}/{path.name}", path)


def save_performance(folder: Path) -> None:
    """Two performers with one stack. The first has a face, and a layer that lifts her right arm."""
    from smooth_and_segment.scene.armatures import select_only
    from support import stage
    from support.company import add_face
    from support.pairs import hand_in_hand

    ops: Any = stage.ops
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    pair = zip(hand_in_hand(rate=12.0), ("Ann", "Bo"), strict=True)
    cast = [stage.add(motion.cut(0, 41), name) for motion, name in pair]
    add_face(cast[0], {"clock": np.linspace(0, 1, 41)}).name = "Face"
    select_only(cast)
    ops.smooth(strength=1.5, selected=True)
    ops.retime(speed=2, selected=True)
    ops.add_layer(name="Lift")
    arm = cast[0].pose.bones["UpperArm.R"]
    arm.rotation_quaternion = arm.rotation_quaternion @ Quaternion((1, 0, 0), 1)
    arm.keyframe_insert("rotation_quaternion", frame=1)
    heads = {each.name: stage.played(each, [1, 11, 21])[:, :, 0].round(4).tolist() for each in cast}
    (folder / "performance.expected.json").write_text(json.dumps(heads) + "\n", encoding="utf-8")
    save_as(folder / "performance.blend")


def save_library(folder: Path, script: Path = ROOT / "batch.py") -> None:
    from support.command import write_take

    with tempfile.TemporaryDirectory() as library:
        for name in ("walk", "wave"):
            take = write_take(Path(library, f"{name}.bvh"), name, rate=12.0)
            os.utime(take, (1e9, 1e9))  # the index holds the time, and an archive whole seconds
        subprocess.run([sys.executable, script, library, "--index"], check=True)
        with tarfile.open(folder / "library.tar.xz", "w:xz") as archive:
            archive.add(library, "library")


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    runpy.run_path(str(ROOT / "tests" / "conftest.py"))
    import smooth_and_segment
    from smooth_and_segment.algorithms.retargeting.adjusting import Adjustments
    from smooth_and_segment.cli.reports import version
    from smooth_and_segment.workflows import presets, settings
    from smooth_and_segment.workflows.retargeting import maps
    from support.surface import surface

    smooth_and_segment.register()
    folder = ROOT / "tests" / "released" / version()
    folder.mkdir(parents=True)  # what was released is never rewritten
    (folder / "surface.txt").write_text("\n".join(surface()) + "\n", encoding="utf-8")
    save_blend(folder)
    save_performance(folder)
    save_library(folder)
    maps.write_map(folder / "bone_map.json", {"Head": "head", "Neck": ""}, Adjustments(**ADJUSTED))
    presets.write_preset(folder / "preset.json", settings.DEFAULTS | SETTINGS)
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, ROOT / "batch.py", "--demo", "--out", out], check=True)
        shutil.copy(Path(out, "demo.json"), folder / "report.json")


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module can hang while Python shuts down
