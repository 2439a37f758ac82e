"""Options with which CI fits the tests into its time, on several Blenders."""

import zlib
from collections import defaultdict

FEW = 3  # cases that a test keeps at least


def pytest_addoption(parser):
    parser.addoption("--share", default="0/1", help='"0/3": deal three piles, and run the first')
    parser.addoption("--thin", type=int, default=1, help="run one in so many of a test's cases")


def lot(item):
    return zlib.crc32(item.nodeid.encode())


def pytest_collection_modifyitems(config, items):
    pile, piles = map(int, config.getoption("--share").split("/"))
    cases, kept = defaultdict(list), set()
    for item in items:
        cases[item.path, item.originalname].append(item)
    for found in cases.values():
        kept.update(sorted(found, key=lot)[: max(len(found) // config.getoption("--thin"), FEW)])

    def pile_of(item):
        """What cannot run in every Blender goes on the first."""
        is_bound = item.get_closest_marker("venv") or item.get_closest_marker("scipy")
        return 0 if is_bound else lot(item) % piles

    items[:] = [item for item in items if item in kept and pile_of(item) == pile]
