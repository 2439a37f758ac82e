"""Running the editing operators, and measuring what Blender then plays."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import playback

from .. import register, unregister
from ..algorithms.body.anatomy import Anatomy
from ..algorithms.motion.kinematics import Poses, forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, length
from ..scene import takes
from .common import load
from .in_blender import heads, staged

ops: Any = getattr(bpy.ops, "smooth_segment")  # noqa: B009

# Seconds in which subject 91 walks straight, and each walk's place on the axes sad, quick, drunk.
STYLES = {
    "normal": ("91_29", 3.8, 7.6, (0, 0, 0)),
    "sad": ("91_13", 4.4, 10.0, (1, 0, 0)),
    "quick": ("91_17", 2.7, 4.9, (0, 1, 0)),
    "drunk": ("91_09", 4.6, 9.6, (0, 0, 1)),
}
ADVERBS = tuple(STYLES)[1:]


@contextmanager
def addon() -> Iterator[None]:
    register()
    try:
        yield
    finally:
        unregister()


def walk(captures: Path, name: str) -> Motion:
    return load(captures / "locomotion" / f"{name}.bvh")


@dataclass(frozen=True, eq=False)
class Played:
    """The active armature's current take, with its joints as Blender plays them."""

    motion: Motion
    anatomy: Anatomy
    points: Array  # (frames, bones, 3), in the skeleton's order, without the object

    @classmethod
    def now(cls) -> Played:
        armature: Any = bpy.context.object
        take = takes.current_take(armature)
        points = heads(armature, take.timing.count, take.rig.skeleton.names[1:])
        return cls(take.motion, take.anatomy, points)

    @classmethod
    def of(cls, *motions: Motion) -> Played:
        """The first of the motions, which become the actions "0", "1" and so on."""
        staged(*motions)
        return cls.now()

    def poses(self) -> Poses:
        return forward(self.motion)

    def joint(self, bone: int | None) -> Array:
        assert bone
        return self.points[:, bone - 1]

    def feet(self) -> Array:
        bones = [bone - 1 for leg in self.anatomy.legs for bone in (leg.end, leg.toe) if bone]
        return self.points[:, bones]

    def slide(self) -> float:
        return float(playback.slide(self.feet(), self.motion.rate, self.anatomy.size))

    def pop(self) -> float:
        return float(playback.pop(self.points, self.motion.rate, self.anatomy.size))

    def pace(self) -> float:
        hips = self.joint(self.anatomy.hips)
        return float(length((hips[-1] - hips[0])[:2])) / self.motion.duration

    def stoop(self) -> float:
        """The degrees by which the head is ahead of the hips, on average."""
        trunk = self.joint(self.anatomy.head) - self.joint(self.anatomy.hips)
        ahead = (trunk * self.anatomy.facing(self.poses())).sum(axis=1)
        return float(np.degrees(np.arctan2(ahead, trunk[:, 2])).mean())

    def head_height(self) -> float:
        return float(self.joint(self.anatomy.head)[:, 2].mean())

    def arm_swing(self) -> float:
        """The deviation of the hands' places ahead of the hips, in metres."""
        hands = np.array([self.joint(arm.end) for arm in self.anatomy.arms])
        ahead = (hands - self.joint(self.anatomy.hips)) * self.anatomy.facing(self.poses())
        return float(ahead.sum(axis=2).std(axis=1).mean())


def with_walk_verb(captures: Path, as_loops: bool = True) -> Any:
    """Sets up a verb of subject 91's walks in an empty scene, and gives it."""
    parts = []
    for name, start, end, _ in STYLES.values():
        motion = load(captures / "styles" / f"{name}.bvh")
        parts.append(motion.cut(round(start * motion.rate), round(end * motion.rate)))
    data: Any = staged(*parts).animation_data
    ops.add_verb(name="Walk")
    for adverb in ADVERBS:
        ops.add_adverb(name=adverb)
    verb = getattr(bpy.context.scene, "smooth_segment").edit.verbs[0]  # noqa: B009
    for number, (*_, place) in enumerate(STYLES.values()):
        data.action = bpy.data.actions[str(number)]
        if as_loops:
            ops.make_loop()
        ops.add_example(action=data.action.name)
        verb.examples[number].place[:3] = place
    return verb


def baked(verb: Any, **values: float) -> Played:
    for adverb in verb.adverbs:
        adverb.value = values.get(adverb.name, 0)
    ops.bake_verb()
    return Played.now()
