"""The batch: `blender -b --python batch.py -- ARGS`, or `python batch.py ARGS` with bpy."""

import importlib
import importlib.util
import sys
from pathlib import Path

PACKAGE = "smooth_and_segment"


def _load_package() -> None:
    """Loads this folder under the add-on's name, whatever it is called and wherever it lies."""
    root = Path(__file__).resolve().parent
    # Python puts a script's folder on the path, where ours would hide modules of the same names.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != root]
    # A Blender at its factory settings has not unpacked the bundled wheels, so they stay zipped.
    sys.path += map(str, sorted(root.glob("wheels/*.whl")))
    spec = importlib.util.spec_from_file_location(
        PACKAGE, root / "__init__.py", submodule_search_locations=[str(root)]
    )
    assert spec and spec.loader
    sys.modules[PACKAGE] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[PACKAGE])


if __name__ == "__main__":
    _load_package()
    importlib.import_module(f"{PACKAGE}.cli.main").main()
