"""The animator's goals, in frames and names, as demands on a take's samples."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...algorithms.constraints.demands import Avoid, Pin, box_faces, plane_faces
from ...algorithms.constraints.spacetime import Demand
from ...algorithms.constraints.warp import Key
from ...algorithms.motion import rotations
from ...algorithms.motion.boxes import Box
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward, world_rotations
from ...algorithms.numerics.arrays import Array, length
from ...scene.bounds import boxes_of, carrier_of
from ...scene.takes import Take
from .kinds import KINDS

FLESH = 0.02  # sizes around the bones that keep out of a box too
THINNEST = 1e-3  # sizes; a plane's box has no depth


@dataclass(frozen=True)
class Goal:
    kind: str  # one of KINDS
    bone: str  # none stands for the whole body
    frames: tuple[float, float]
    falloff: float
    object: str = ""
    height: float = 0.0
    turns_along: bool = False  # a pinned bone turns with its object

    @property
    def label(self) -> str:
        return f'{KINDS[self.kind][0]} of "{self.bone}"' if self.bone else KINDS[self.kind][0]


def bone_named(take: Take, name: str) -> int:
    if not name:
        raise UserError("No bone is chosen: select one in Pose Mode, or choose it in the panel")
    if name not in take.rig.keyed.skeleton.names:
        raise UserError(f'"{take.armature.name}" has no bone "{name}": choose one of its bones')
    if (own := take.rig.body_bone(name)) not in take.rig.skeleton.names:
        raise UserError(f'"{name}" is no part of the body: choose a bone that moves a limb')
    return take.rig.skeleton.names.index(own)


def second_at(take: Take, frame: float) -> float:
    timing = take.timing
    if not timing.first - 0.5 <= frame <= timing.last + 0.5:
        raise UserError(
            f"Frame {frame:g} is outside the take: choose one from {timing.first:g} to "
            f"{timing.last:g}"
        )
    return float(np.clip(timing.seconds_at(frame), 0, timing.duration))


def place_of(name: str, frame: float) -> Array:
    _check_object(name)
    return boxes_of(name, np.array([frame], float))[0].matrices[0, :3, 3]


def demands_of(take: Take, goal: Goal) -> list[Demand]:
    if goal.kind == "REACH":
        bone, time = bone_named(take, goal.bone), second_at(take, goal.frames[0])
        if _carrier(take, goal) is None:
            return [Key(time, goal.falloff, bone, place_of(goal.object, goal.frames[0]))]
        at = round(time * take.timing.rate)
        return [_pin(take, replace(goal, turns_along=False), at, at + 1)]
    timing, (start, end) = take.timing, goal.frames
    if start > min(end, timing.last) or end < timing.first:
        raise UserError(
            f"{goal.label} has no frame in the take: choose some from {timing.first:g} to "
            f"{timing.last:g}"
        )
    first, stop = timing.samples_between(timing.seconds_at(start), timing.seconds_at(end))
    if goal.kind == "PIN":
        return [_pin(take, goal, first, stop)]
    bone = bone_named(take, goal.bone) if goal.bone else take.anatomy.hips
    if goal.kind == "OUTSIDE":
        solids, carrier = _solids(take, goal, first, stop), _carrier(take, goal)
        return [Avoid(bone, first, goal.falloff, *faces, carrier) for faces in solids]
    up = take.anatomy.up
    faces = plane_faces(up if goal.kind == "ABOVE" else -up, goal.height * up, stop - first)
    return [Avoid(bone, first, goal.falloff, *faces)]


def _check_object(name: str) -> None:
    if name not in bpy.context.scene.objects:
        lack = f'There is no object "{name}"' if name else "No object is chosen"
        raise UserError(f"{lack}: choose the empty that marks the place")


def _carrier(take: Take, goal: Goal) -> int | None:
    bone, names = carrier_of(goal.object, take.armature), take.rig.skeleton.names
    return names.index(bone.name) if bone and bone.name in names else None


def _boxes(take: Take, goal: Goal, first: int, stop: int) -> list[Box]:
    """What the body carries is placed by this take, which may not be the one that plays."""
    frames = take.timing.frames()[first:stop]
    if (carrier := _carrier(take, goal)) is None:
        return boxes_of(goal.object, frames)
    poses, spaces = forward(take.motion.cut(first, stop)), np.tile(np.eye(4), (len(frames), 1, 1))
    spaces[:, :3, :3], spaces[:, :3, 3] = poses.axes[:, carrier], poses.heads[:, carrier]
    boxes = boxes_of(goal.object, frames, carrier_of(goal.object, take.armature))
    return [replace(box, matrices=spaces @ box.matrices) for box in boxes]


def _pin(take: Take, goal: Goal, first: int, stop: int) -> Pin:
    bone, pose = bone_named(take, goal.bone), take.motion.cut(first, first + 1)
    matrices = np.tile(np.eye(4), (stop - first, 1, 1))
    matrices[:, :3, 3] = forward(pose).heads[0, bone]
    if goal.object:
        _check_object(goal.object)
        matrices[:] = _boxes(take, goal, first, stop)[0].matrices
    turns = None
    if goal.turns_along:
        axes = matrices[:, :3, :3]
        carried = rotations.from_matrix(axes / length(axes.swapaxes(1, 2))[:, None].clip(1e-30))
        grip = rotations.multiply(rotations.inverse(carried[0]), world_rotations(pose)[0, bone])
        turns = rotations.multiply(carried, grip)
    return Pin(bone, first, goal.falloff, matrices[:, :3, 3], turns, _carrier(take, goal))


def _solids(take: Take, goal: Goal, first: int, stop: int) -> list[tuple[Array, Array]]:
    if not goal.object:
        raise UserError("Stay Out has no object: choose the one that is in the way")
    size, shape = take.anatomy.size, (stop - first, 4, 4)
    return [
        box_faces(np.broadcast_to(box.cubes(THINNEST * size), shape), FLESH * size)
        for box in _boxes(take, goal, first, stop)
    ]
