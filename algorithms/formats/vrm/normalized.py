"""A humanoid as VRM normalises it: Y up, facing +Z, and unturned in the T-pose."""

import numpy as np

from ...motion import rotations
from ...motion.model import Motion, Skeleton
from ...numerics.arrays import Array, length, unit
from .humanoid import parent_of

# glTF has no tails. A last bone gets this share of its parent's length, as people have it.
LAST = {"Foot": 0.35, "Toes": 0.5, "Hand": 0.35}
LAST_OF_A_FINGER = 0.8
HEAD = 0.3  # of the way from the hips to the head


def normalized(
    names: tuple[str, ...], heads: Array, turns: Array, hips: Array, rate: float
) -> Motion:
    """`heads` (bones, 3) are in the T-pose, and `turns` (frames, bones, 4) from it, in the world.

    `names` are humanoid bones, parents first. Only the hips travel, along `hips` (frames, 3).
    """
    parents = [names.index(above) if (above := parent_of(n, names)) else -1 for n in names]
    offsets = heads - np.vstack([heads, np.zeros(3)])[parents]
    tips = np.array([_tip(bone, names, parents, heads) for bone in range(len(names))])
    skeleton = Skeleton.from_bones(names, parents, offsets, tips)
    motion = Motion.at_rest(skeleton, rate, len(turns)).map(np.array)
    motion.rotations[:, 1:] = rotations.multiply(rotations.inverse(turns[:, parents]), turns)
    motion.rotations[:, 1], motion.translations[:, 1] = turns[:, 0], hips - heads[0]
    return motion


def _tip(bone: int, names: tuple[str, ...], parents: list[int], heads: Array) -> Array:
    name, way = names[bone], heads[bone] - heads[parents[bone]]
    children = [child for child, parent in enumerate(parents) if parent == bone]
    if name == "head":
        return np.array([0, HEAD * length(heads[bone] - heads[0]), 0])
    if children:
        return heads[children if name.endswith("Hand") else children[:1]].mean(axis=0) - heads[bone]
    ahead = {"Foot": (0, -0.45, 1), "Toes": (0, 0, 1), "jaw": (0, -0.5, 1)}.get(name[-4:])
    return unit(np.array(ahead or way)) * length(way) * LAST.get(name[-4:], LAST_OF_A_FINGER)
