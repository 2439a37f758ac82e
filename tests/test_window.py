"""The installed add-on in a real window, on a virtual screen."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.venv
def test_every_panel_and_menu_draws_f3_finds_the_tools_and_keys_drive(tmp_path):
    blender = os.environ.get("BLENDER")
    if not blender or not shutil.which("xvfb-run"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs BLENDER and xvfb-run")
    subprocess.run([sys.executable, ROOT / "tools" / "build_zip.py", tmp_path], check=True)
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1200x800x24"]
    script = ["--python", ROOT / "tools" / "window.py", "--", *tmp_path.glob("*.zip")]
    run = subprocess.run(
        [
            *screen,
            blender,
            "--factory-startup",
            "--offline-mode",
            "--enable-event-simulate",
            *script,
        ],
        env={**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path / "user")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )
    complaints = re.findall(r"Traceback|rna_ui\w+|not found|unknown operator", run.stdout)
    assert run.returncode == 0 and not complaints, run.stdout
    drawn = json.loads(re.search(r"^seconds (.*)", run.stdout, re.MULTILINE)[1])
    panels = {f"SMOOTH_SEGMENT_PT_{name}" for name in ("main", "roles", "graph_editor", "nla")}
    assert drawn.keys() >= {"band", "SMOOTH_SEGMENT_MT_tools", "SMOOTH_SEGMENT_MT_feet", *panels}
    driven = json.loads(re.search(r"^driven (.*)", run.stdout, re.MULTILINE)[1])
    assert driven["ESC"][0] > 0.5 and driven["ESC"][1] < 1e-4 and min(driven["RET"]) > 0.5
