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


def in_a_window(script, tmp_path):
    """What it prints, after a word at the start of a line, as JSON."""
    blender = os.environ.get("BLENDER")
    if not blender or not shutil.which("xvfb-run"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs BLENDER and xvfb-run")
    subprocess.run([sys.executable, ROOT / "tools" / "build_zip.py", tmp_path], check=True)
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1200x800x24"]
    script = ["--python", script, "--", *tmp_path.glob("*.zip")]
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
    return lambda word: json.loads(re.search(f"^{word} (.*)", run.stdout, re.MULTILINE)[1])


@pytest.mark.venv
def test_every_panel_and_menu_draws_f3_finds_the_tools_and_keys_drive(tmp_path):
    printed = in_a_window(ROOT / "tools" / "window.py", tmp_path)
    drawn, driven = printed("seconds"), printed("driven")
    panels = {
        f"SMOOTH_SEGMENT_PT_{name}"
        for name in ("main", "stack", "layers", "crowd", "finish", "graph_editor", "nla")
    }
    assert drawn.keys() >= {
        "band",
        "ghost",
        "SMOOTH_SEGMENT_MT_tools",
        "SMOOTH_SEGMENT_MT_feet",
        *panels,
    }
    assert driven["ESC"][0] > 0.5 and driven["ESC"][1] < 1e-4 and min(driven["RET"]) > 0.5


@pytest.mark.venv
def test_a_long_job_leaves_the_window_alive_and_stops_for_esc_or_an_undo(tmp_path):
    seen = in_a_window(ROOT / "tests" / "support" / "jobs_in_a_window.py", tmp_path)("seen")
    stopped = {"actions": ["Demo"], "message": "Stopped; nothing was changed"}
    assert seen["threads"] == 1 and seen["others_wait"]
    assert seen["escaped"] == stopped | {"ended": True} and seen["undone"] == stopped
    assert seen["finished"]["actions"] == seen["adjusted"]["actions"] == ["Demo", "Demo smooth"]
    assert (seen["adjusted"]["strength"], seen["strength_after_undo"]) == (2.5, 1)
    assert seen["small"] == ["FINISHED"] * 2
    assert seen["handle"] == pytest.approx([-0.2, -0.2], abs=1e-3)
    assert seen["keyed"] == ["COMBINE", pytest.approx(0, abs=0.1)]
