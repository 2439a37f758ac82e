"""The zip, installed into a clean Blender: the executable in BLENDER, or else the bpy module."""

import ast
import os
import posixpath
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.venv
ROOT = Path(__file__).parents[1]
FOLDERS = {"algorithms", "cli", "operators", "panels", "scene", "workflows"}
LINK = re.compile(r"""\]\(([^)#\s]+)|\b(?:href|src)="([^"#]+)""")

SESSION = """
import os, sys
import bpy, addon_utils, numpy as np

finders = list(sys.meta_path)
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
addon_utils._extensions_warnings_get._is_first = True
print("violations", addon_utils._extensions_warnings_get(), sys.meta_path != finders)
print("works again", bpy.ops.smooth_segment.smooth(), flush=True)
os._exit(0)
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zip")
    subprocess.run([sys.executable, ROOT / "tools" / "build_zip.py", folder], check=True)
    (path,) = folder.glob("*.zip")
    return path


@pytest.fixture(scope="module")
def files(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist() if not name.endswith("/")}


def test_the_zip_holds_all_that_runs_and_nothing_else(archive, files):
    manifest = tomllib.loads(files["blender_manifest.toml"].decode())
    expected = {"LICENSE", "__init__.py", "batch.py", "blender_manifest.toml"}
    expected |= {posixpath.normpath(wheel) for wheel in manifest["wheels"]}
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*")):
        if path.suffix in (".py", ".npz", ".json", ".html", ".css", ".js"):
            expected.add(path.relative_to(ROOT).as_posix())
    assert files.keys() == expected
    assert archive.stat().st_size < 8_000_000


def test_no_link_in_the_zip_is_dead(files):
    """The project has no address on the web, so the manifest names none."""
    assert b"://" not in files["blender_manifest.toml"]
    for name in (name for name in files if name.endswith((".md", ".html"))):
        for link in map("".join, LINK.findall(files[name].decode())):
            if link != "segments.csv" and not link.startswith("data:"):  # the batch writes that
                assert posixpath.normpath(posixpath.join(name, "..", link)) in files, (name, link)


def tampering(source):
    """Each use of Python's import state, other than a look into `sys.modules`."""
    state = {"path", "modules", "meta_path", "path_hooks"}
    for parent in ast.walk(ast.parse(source)):
        if isinstance(parent, ast.ImportFrom) and parent.module == "sys":
            yield from (f"sys.{alias.name}" for alias in parent.names if alias.name in state)
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Attribute) and node.attr == "addsitedir":
                yield node.attr
            if isinstance(node, ast.Attribute) and node.attr in state:
                is_read = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Load)
                is_look = node.attr == "modules" and (is_read or isinstance(parent, ast.Compare))
                if getattr(node.value, "id", "") == "sys" and not is_look:
                    yield f"sys.{node.attr}"


def test_nothing_in_the_zip_edits_the_path_or_the_modules(files):
    found = {(n, use) for n in files if n.endswith(".py") for use in tampering(files[n])}
    assert found == {("batch.py", "sys.meta_path")}  # in its own process
    for edit in ("sys.path += a", "sys.path[:] = a", "sys.modules[a] = b", "sys.modules.pop(a)"):
        assert any(tampering(edit))


@pytest.mark.skipif(not os.environ.get("BLENDER"), reason="the build validates with the module")
def test_blender_validates_the_zip(archive, tmp_path):
    """Its command also checks the tags, which the build does not."""
    subprocess.run(
        [os.environ["BLENDER"], "--offline-mode", "-c", "extension", "validate", archive],
        env={**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)},
        check=True,
    )


def test_the_zip_installs_and_smooths_a_take(archive, tmp_path):
    script = tmp_path / "session.py"
    script.write_text(SESSION.format(path=str(archive)), encoding="utf-8")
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
    assert "violations {} False" in run.stdout, run.stdout
    assert float(run.stdout.split("shake left")[1].split()[0]) < 0.3
    loaded = set(run.stdout.split("loaded ")[1].splitlines()[0].split())
    assert "motion" in loaded
    assert not loaded & {"constraints", "retargeting", "solving", "locomotion", "crowd"}
