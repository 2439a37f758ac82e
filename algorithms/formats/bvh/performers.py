"""Taking apart a file whose roots are several performers."""

from dataclasses import replace

import numpy as np

from ...body.anatomy import SAMPLES, find_anatomy
from ...motion import gaps
from ...numerics.arrays import Array
from .model import Bvh, to_motion


def performers(bvh: Bvh) -> list[Bvh]:
    """One for each root with legs. Other roots, such as props, stay with the first."""
    roots: list[int] = []
    for index, joint in enumerate(bvh.joints):
        roots.append(index if joint.parent < 0 else roots[joint.parent])
    if not any(roots):
        return [bvh]
    owners = np.array(roots)
    sample = replace(bvh, values=bvh.values[:: len(bvh.values) // SAMPLES + 1])
    bodies = [root for root in np.unique(owners) if _has_legs(_only(sample, owners == root))]
    if len(bodies) < 2:
        return [bvh]
    owners[~np.isin(owners, bodies)] = bodies[0]
    return [_only(bvh, owners == root) for root in bodies]


def _has_legs(bvh: Bvh) -> bool:
    return len(bvh.joints) > 4 and bool(find_anatomy(gaps.bridged(to_motion(bvh))).legs)


def _only(bvh: Bvh, kept: Array) -> Bvh:
    places = np.cumsum(kept) - 1
    joints = tuple(
        replace(joint, parent=int(places[joint.parent]) if joint.parent >= 0 else -1)
        for joint, is_kept in zip(bvh.joints, kept, strict=True)
        if is_kept
    )
    columns = np.repeat(kept, [len(joint.channels) for joint in bvh.joints])
    return replace(bvh, joints=joints, values=bvh.values[:, columns])
