"""Loads the checkout under the add-on's name, whatever its folder is called."""

import importlib.util
import sys
import zlib
from pathlib import Path

from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parents[1]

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


def pytest_addoption(parser):
    parser.addoption("--share", help='"0,1/5": deal the tests into five piles, and run these two')


def pytest_collection_modifyitems(config, items):
    if share := config.getoption("--share"):
        piles, count = share.split("/")
        wanted = {int(pile) for pile in piles.split(",")}
        items[:] = [item for item in items if lot(item) % int(count) in wanted]


def lot(item):
    """What cannot run in every Blender goes on pile 0."""
    is_bound = item.get_closest_marker("venv") or item.get_closest_marker("scipy")
    return 0 if is_bound else zlib.crc32(item.nodeid.encode())
