"""Props and cameras: objects that move by their own keys, and the hands that hold them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion import gaps, rotations
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.props.holds import find_holds, find_worn
from ..algorithms.props.paths import Carriers, Path
from . import company, keys, records
from .armatures import read_object_rig
from .company import Member
from .rig import Rig
from .slots import Slot
from .takes import Take
from .timing import Timing

MARKER_SET = 6  # empties without turns in one collection, from which they are a body's markers
MOVED = ((OBJECT, "rotation"), (OBJECT, "translation"))


@dataclass(frozen=True, eq=False)
class Prop:
    """An object as it moves during a take."""

    member: Member
    rig: Rig
    motion: Motion
    box: Array | None  # (2, 3): the corners of its shape in its own axes, in the world's units

    @classmethod
    def read(cls, member: Member, timing: Timing) -> "Prop":
        rig, played = read_object_rig(member.thing), member.values(timing)
        curves = {}
        for channel in rig.channels():
            curves[channel] = np.tile(rig.resting(channel), (timing.count, 1))
            for index, column in enumerate(curves[channel].T):
                column[:] = played.get((rig.path(channel), index), column)
        motion = gaps.bridged(rig.to_motion(curves, timing.rate))
        box = _box(member.thing)
        scale = length(forward(motion.cut(0, 1)).axes[0, OBJECT].T)
        return cls(member, rig, motion, None if box is None else box * scale)

    @property
    def path(self) -> Path:
        return Path.of_object(self.motion)

    def is_on(self, body: Carriers) -> bool:
        """Whether it is ever held or worn."""
        held = find_holds(self.path, self.box, body)
        return bool(held.any() or find_worn(self.path, held, body).any())

    def holds(self, take: Take) -> Array:
        """(frames, hands) bool. It must have been read with the take's timing."""
        return find_holds(self.path, self.box, Carriers.of(take.motion, take.anatomy))

    def write(self, slot: Slot, path: Path, frames: Array) -> None:
        """Keys a path in the world. The slot's keys before and after these frames stay."""
        placement = self.rig.skeleton.placement
        axes = placement[:3, :3] / length(placement[:3, :3].T)
        places = np.linalg.solve(placement[:3, :3], (path.places - placement[:3, 3]).T).T
        turns = rotations.multiply(rotations.inverse(rotations.from_matrix(axes)), path.turns)
        motion = Motion.at_rest(self.rig.skeleton, frames=len(path))
        motion = replace(motion, rotations=turns[:, None], translations=places[:, None])
        for channel in MOVED:
            name, near = self.rig.path(channel), self.rig.resting(channel)
            curves = [slot.curve(name, index, "Object Transforms") for index in range(len(near))]
            for index, curve in enumerate(curves):
                near[index] = near[index] if curve.is_empty else curve.evaluate(frames[0])
            values = self.rig.to_values(motion, channel, np.nan_to_num(near))
            for curve, column in zip(curves, values.T, strict=True):
                keys.overwrite(curve, frames, column)


def _box(thing: Object) -> Array | None:
    """Trackers often move an empty, from which the prop's meshes hang."""
    corners = []
    for each in (thing, *thing.children_recursive):
        if (
            each.type in {"MESH", "CURVE", "SURFACE", "FONT"}
            and np.ptp(each.bound_box, axis=0).any()
        ):
            own, link = np.column_stack([each.bound_box, np.ones(8)]), each
            while link != thing:
                own = own @ np.array(link.matrix_parent_inverse @ link.matrix_basis).T
                link = link.parent
            corners.append(own[:, :3])
    return np.percentile(np.vstack(corners), (0, 100), axis=0) if corners else None


def is_overruled(thing: Object) -> bool:
    drivers = thing.animation_data.drivers if thing.animation_data else ()
    is_driven = any(each.data_path.startswith(("location", "rotation")) for each in drivers)
    return is_driven or any(each.enabled for each in thing.constraints)


def is_free(thing: Any) -> bool:
    """Whether its own keys alone say where it is in the world."""
    if is_overruled(thing):
        return False
    parent = thing.parent
    is_still = (
        parent and thing.parent_type == "OBJECT" and not company.playing(parent, company.OBJECT)
    )
    return not parent or bool(is_still and is_free(parent))


def animated(armature: Object) -> list[Object]:
    """The scene's other animated objects, but for armatures, markers and our own helpers."""
    found = [
        each
        for each in bpy.context.scene.objects
        if each.type != "ARMATURE" and any(company.playing(each, part) for part in company.PARTS)
        if not each.get(records.PROPERTY) and not company.performer(each)
    ]
    points = [each for each in found if _is_point(each)]
    sets = Counter(each.users_collection[0] for each in points)
    markers = {each for each in points if sets[each.users_collection[0]] >= MARKER_SET}
    own = set(company.attached(armature))
    return [each for each in found if each not in markers and each not in own]


def _is_point(thing: Object) -> bool:
    member = thing.type == "EMPTY" and company.playing(thing, company.OBJECT)
    curves = member.slot.curves() if member and member.slot else ()
    return bool(curves) and not any(c.data_path.startswith("rotation") for c in curves)


def held(take: Take, things: Iterable[Object] | None = None) -> list[Object]:
    """The tracked props that the take's body holds or wears at some time, of these or of all."""
    things = animated(take.armature) if things is None else things
    steering = company.movers(take.armature)  # an IK target moves the hand, and is not held by it
    free = (each for each in things if is_free(each) and each not in steering)
    members = [member for each in free if (member := company.playing(each, company.OBJECT))]
    body = Carriers.of(take.motion, take.anatomy) if members else None
    return [m.thing for m in members if Prop.read(m, take.timing).is_on(body)]
