"""The figures in the docs. Run them with `make bench`."""

import bpy  # noqa: F401 (as a Python module, it provides bmesh and mathutils only once imported)
