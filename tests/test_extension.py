"""The zip, installed into a clean Blender: the executable in BLENDER, or else the bpy module."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

SESSION = """
import os, sys
import bpy, numpy as np

install = bpy.ops.extensions.package_install_files
install(filepath={path!r}, repo="user_default", enable_on_install=True)
print("loaded", *{{name.split(".")[4] for name in sys.modules if ".algorithms." in name}})
bpy.ops.smooth_segment.load_demo()

def shake():
    hand, path = bpy.context.object.pose.bones["Hand.L"], []
    for frame in range(1, 200):
        bpy.context.scene.frame_set(frame)
        path.append(hand.head[:])
    return np.abs(np.diff(path, 2, axis=0)).mean()

before = shake()
bpy.ops.smooth_segment.clean_up()
print("shake left", shake() / before)
for switch in ("addon_disable", "addon_enable"):
    getattr(bpy.ops.preferences, switch)(module="bl_ext.user_default.smooth_and_segment")
print("works again", bpy.ops.smooth_segment.smooth(), flush=True)
os._exit(0)
"""


@pytest.mark.venv
def test_the_zip_installs_and_smooths_a_take(tmp_path):
    subprocess.run([sys.executable, ROOT / "tools" / "build_zip.py", tmp_path], check=True)
    (path,) = tmp_path.glob("*.zip")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(path).namelist()}
    assert path.stat().st_size < 8_000_000
    assert {"LICENSE", "batch.py"} <= tops and not tops & {
        "tests",
        "training",
        "docs",
        ".venv",
        "build",
    }

    assert sum(name.endswith(".npz") for name in zipfile.ZipFile(path).namelist()) == 3

    script = tmp_path / "session.py"
    script.write_text(SESSION.format(path=str(path)), encoding="utf-8")
    blender = os.environ.get("BLENDER")
    command = [blender, "-b", "--offline-mode", "--python"] if blender else [sys.executable]
    run = subprocess.run(
        [*command, script],
        env={**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "user")},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "works again {'FINISHED'}" in run.stdout, run.stdout + run.stderr
    assert float(run.stdout.split("shake left")[1].split()[0]) < 0.3
    loaded = set(run.stdout.split("loaded ")[1].splitlines()[0].split())
    assert "motion" in loaded
    assert not loaded & {"constraints", "retargeting", "solving", "locomotion", "crowd"}
