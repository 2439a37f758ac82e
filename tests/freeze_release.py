"""Records in released/VERSION what this version offers and stores, for later ones to honour."""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy

ROOT = Path(__file__).resolve().parents[1]
SETTINGS = {"strength": 1.5, "lock_feet": True}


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
    with tempfile.TemporaryDirectory() as neutral:  # a .blend remembers where it was saved
        bpy.ops.wm.save_as_mainfile(filepath=f"{neutral}/demo.blend", compress=True)
        shutil.copy(f"{neutral}/demo.blend", folder)


def main() -> None:
    sys.path.insert(0, str(ROOT / "tests"))
    runpy.run_path(str(ROOT / "tests" / "conftest.py"))
    import smooth_and_segment
    from smooth_and_segment.cli.reports import version
    from smooth_and_segment.workflows import presets, settings
    from support.surface import surface

    smooth_and_segment.register()
    folder = ROOT / "tests" / "released" / version()
    folder.mkdir(parents=True)  # what was released is never rewritten
    (folder / "surface.txt").write_text("\n".join(surface()) + "\n", encoding="utf-8")
    save_blend(folder)
    presets.write_preset(folder / "preset.json", settings.DEFAULTS | SETTINGS)
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, ROOT / "batch.py", "--demo", "--out", out], check=True)
        shutil.copy(Path(out, "demo.json"), folder / "report.json")


if __name__ == "__main__":
    main()
    os._exit(0)  # the bpy module can hang while Python shuts down
