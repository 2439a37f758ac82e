"""Builds and validates the extension's zip with the bpy module: `python tools/build_zip.py DIR`."""

import subprocess
import sys
import tomllib
from pathlib import Path

import bpy

ROOT = Path(__file__).parents[1]


def main(folder: Path) -> None:
    subprocess.run([sys.executable, ROOT / "tools" / "fetch_wheels.py"], check=True)
    scripts = Path(bpy.utils.resource_path("LOCAL")) / "scripts"
    tool = [sys.executable, str(scripts / "addons_core" / "bl_pkg" / "cli" / "blender_ext.py")]
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{manifest['id']}-{manifest['version']}.zip"
    subprocess.run([*tool, "build", "--source-dir", ROOT, "--output-filepath", path], check=True)
    subprocess.run([*tool, "validate", path], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
