"""Downloads the wheels that the manifest lists into `wheels/`, unless they are there."""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def main() -> None:
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    if not all((ROOT / wheel).is_file() for wheel in manifest["wheels"]):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        options = ["--no-deps", "--only-binary=:all:", "--dest", "wheels"]
        subprocess.run([*pip, *options, "-r", "requirements/wheels.txt"], check=True, cwd=ROOT)


if __name__ == "__main__":
    main()
