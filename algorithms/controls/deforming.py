"""The bones that move a rig's skin, as one tree without its controls and its mechanism."""

from collections import Counter
from collections.abc import Collection

from ..motion.model import OBJECT, Skeleton
from . import body
from .wiring import Wiring


def deforming_skeleton(wiring: Wiring, needed: Collection[str]) -> Skeleton:
    """With the `needed` bones, those that hold its parts together, and the rig's root."""
    skeleton = wiring.skeleton
    kept = {*body.segments(wiring)}
    if not kept:
        return skeleton
    kept.update(bone for bone, name in enumerate(skeleton.names) if bone and name in needed)
    while True:
        parents = body.tree(wiring, {bone: bone for bone in sorted(kept)})
        if not (more := _carriers(wiring, parents) - kept):
            break
        kept |= more
    if len(kept) == len(skeleton) - 1:
        return skeleton
    return body.skeleton_of(wiring, parents, dict(enumerate(skeleton.names)))


def _carriers(wiring: Wiring, parents: dict[int, int]) -> set[int]:
    """The nearest bone that carries several of the tops; failing that, the root above the body."""
    above = {
        top: [bone for bone in wiring.leaders(top) if bone != OBJECT]
        for top, parent in parents.items()
        if parent == OBJECT
    }
    counts = Counter(bone for leaders in above.values() for bone in leaders)
    shared = [bone for bone in counts if counts[bone] > 1 and bone not in parents]
    return {*shared[:1]} or {leaders[-1] for leaders in above.values() if leaders}
