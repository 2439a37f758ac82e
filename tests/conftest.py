"""Loads the checkout under the add-on's name, whatever its folder is called."""

import importlib.util
import sys
from pathlib import Path

from hypothesis import HealthCheck, settings

pytest_plugins = ["pytester", "support.sharing"]
ROOT = Path(__file__).parents[1]
sys.path += map(str, sorted(ROOT.glob("wheels/*.whl")))

spec = importlib.util.spec_from_file_location(
    "smooth_and_segment", ROOT / "__init__.py", submodule_search_locations=[str(ROOT)]
)
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
