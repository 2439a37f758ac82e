"""Bone roles on generated bodies that the weights were not set on, and on the real skeletons."""

import importlib
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from .common import load, print_table

SEEDS = range(20_000, 20_500)
HEADER = ("Bodies", "Count", "Every role right", "Wrong, warned", "Wrong, silent", "Right, warned")
Verdict = tuple[bool, bool]  # whether every role is right, and whether there is a warning


def row(name: str, verdicts: Sequence[Verdict]) -> list[object]:
    right = sum(is_right for is_right, _ in verdicts)
    others = [verdicts.count(each) for each in ((False, True), (False, False), (True, True))]
    return [name, len(verdicts), right, *others]


def run(captures: Path) -> None:
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    bodies, real = map(importlib.import_module, ("support.bodies", "support.real_roles"))
    groups: dict[str, list[Verdict]] = {}
    times = []
    for body in map(bodies.generate, SEEDS):
        started = time.process_time()
        anatomy = find_anatomy(body.motion, skinned=body.skinned)
        times.append(time.process_time() - started)
        group = "Generated, " + ("named" if body.recipe.names else "meaningless names")
        verdict = anatomy.roles() == body.roles, bool(anatomy.warnings())
        groups.setdefault(group, []).append(verdict)
    for path in sorted(captures.glob("*/*.bvh")):
        motion = load(path)
        names = motion.skeleton.names
        wanted = real.expected_roles(path, names)
        numbers = ("", *map(str, range(1, len(names))))
        for group, own in (("Real BVH files", names), ("The same, names removed", numbers)):
            anatomy = find_anatomy(replace(motion, skeleton=replace(motion.skeleton, names=own)))
            found = {role: names[own.index(bone)] for role, bone in anatomy.roles().items()}
            groups.setdefault(group, []).append((found == wanted, bool(anatomy.warnings())))
    print_table("Bone roles", HEADER, [row(*group) for group in sorted(groups.items())])
    usual, most = 1000 * np.percentile(times, [50, 100])
    print(f"\nA generated body takes {usual:.0f} ms, and at most {most:.0f}.")
