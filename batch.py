"""The batch: `blender -b --python batch.py -- ARGS`, or `python batch.py ARGS` with bpy.

It is a program, with a process of its own. The add-on never imports it.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path

PACKAGE = "smooth_and_segment"
ROOT = Path(__file__).resolve().parent
# A Blender at its factory settings has not unpacked the bundled wheels, so they stay zipped.
WHEELS = [str(wheel) for wheel in sorted(ROOT.glob("wheels/*.whl"))]


class ThisCopy:
    """Finds this folder under the add-on's name, whatever it is called, and its wheels."""

    @staticmethod
    def find_spec(name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name == PACKAGE:
            return spec_from_file_location(name, ROOT / "__init__.py")
        return None if path else PathFinder.find_spec(name, WHEELS)


if __name__ == "__main__":
    sys.meta_path.insert(0, ThisCopy)
    import_module(f"{PACKAGE}.cli.main").main()
