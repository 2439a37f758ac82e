"""The wheel, a git URL and the extension's zip each give a batch that works elsewhere."""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from support.command import ROOT, command, files_in, finish, start, write_take

pytestmark = pytest.mark.venv
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
INSTALL_ZIP = """
import bpy, os, sys
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default")
os._exit(0)
"""


def run(*words, **options):
    subprocess.run([str(word) for word in words], check=True, **options)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository with the files as they are now."""
    folder = tmp_path_factory.mktemp("source") / "any-name"
    litter = shutil.ignore_patterns(".*", "build", "dist", "out", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=litter)
    git = ("git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    run(*git, "init", "--quiet")
    run(*git, "add", ".")
    run(*git, "commit", "--quiet", "--message", "All")
    return folder


def check_works(words, folder):
    write_take(folder / "wave.bvh")
    status, output = finish(start([*words, "wave.bvh", "--auto", "--out", "out"], cwd=folder))
    assert status == 0, output
    assert files_in(folder / "out") == {"wave.blend", "wave.json", "index.html", "segments.csv"}


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_pip_gives_a_working_command(checkout, tmp_path, way):
    wanted = f"git+{checkout.as_uri()}" if way == "git" else checkout
    run(*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, wanted)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name.partition("/")[2] for name in archive.namelist() if name.endswith(".py")}
    sources = {name for name in files_in(checkout) if name.endswith(".py")}
    left_out = ("tests/", "benchmarks/", "tools/", "training/", "build/")
    assert packed == {name for name in sources if not name.startswith(left_out)}

    # An environment of its own, which borrows bpy from this one to spare the download.
    home = tmp_path / "environment"
    venv.create(home, symlinks=os.name != "nt")
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    run(*PIP, "--python", shutil.which("python", path=scripts), "install", *OFFLINE, wheel)
    borrowed = "\n".join(entry for entry in sys.path if Path(entry).name == "site-packages")
    (next(home.rglob("site-packages")) / "borrowed.pth").write_text(borrowed)
    check_works([shutil.which("smooth-and-segment", path=scripts)], tmp_path)


def test_the_installed_extension_holds_a_working_batch(checkout, tmp_path):
    run(sys.executable, checkout / "tools" / "build_zip.py", tmp_path)
    (archive,) = tmp_path.glob("*.zip")
    clean = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "blender")}
    (tmp_path / "blender").mkdir()
    run(sys.executable, "-c", INSTALL_ZIP, archive, env=clean)
    script = tmp_path / "blender/extensions/user_default/smooth_and_segment/batch.py"
    check_works(command(script=script), tmp_path)


def test_the_package_and_the_extension_have_one_version():
    project, manifest = (
        tomllib.loads((ROOT / name).read_text(encoding="utf-8"))
        for name in ("pyproject.toml", "blender_manifest.toml")
    )
    assert project["project"]["version"] == manifest["version"]
