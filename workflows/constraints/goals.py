"""The animator's goals, in frames and names, as demands on a take's samples."""

from dataclasses import dataclass

import bpy
import numpy as np

from ...algorithms.constraints.demands import Avoid, Pin, box_faces, plane_faces
from ...algorithms.constraints.spacetime import Demand
from ...algorithms.constraints.warp import Key
from ...algorithms.motion import rotations
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward, world_rotations
from ...algorithms.numerics.arrays import Array, length
from ...scene.bounds import boxes_of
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
    if name not in take.rig.skeleton.names:
        raise UserError(f'"{take.armature.name}" has no bone "{name}": choose one of its bones')
    return take.rig.skeleton.names.index(name)


def second_at(take: Take, frame: float) -> float:
    timing = take.timing
    if not timing.first - 0.5 <= frame <= timing.last + 0.5:
        raise UserError(
            f"Frame {frame:g} is outside the take: choose one from {timing.first:g} to "
            f"{timing.last:g}"
        )
    return float(np.clip(timing.seconds_at(frame), 0, timing.duration))


def place_of(name: str, frame: float) -> Array:
    return _matrices(name, np.array([frame], float))[0, :3, 3]


def demands_of(take: Take, goal: Goal) -> list[Demand]:
    if goal.kind == "REACH":
        bone, time = bone_named(take, goal.bone), second_at(take, goal.frames[0])
        return [Key(time, goal.falloff, bone, place_of(goal.object, goal.frames[0]))]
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
        solids = _solids(goal.object, timing.frames()[first:stop], take.anatomy.size)
    else:
        up = take.anatomy.up
        solids = [plane_faces(up if goal.kind == "ABOVE" else -up, goal.height * up, stop - first)]
    return [Avoid(bone, first, goal.falloff, *faces) for faces in solids]


def _matrices(name: str, frames: Array) -> Array:
    if name not in bpy.context.scene.objects:
        lack = f'There is no object "{name}"' if name else "No object is chosen"
        raise UserError(f"{lack}: choose the empty that marks the place")
    return np.broadcast_to(boxes_of(name, frames)[0].matrices, (len(frames), 4, 4))


def _pin(take: Take, goal: Goal, first: int, stop: int) -> Pin:
    bone, pose = bone_named(take, goal.bone), take.motion.cut(first, first + 1)
    matrices = np.tile(np.eye(4), (stop - first, 1, 1))
    matrices[:, :3, 3] = forward(pose).heads[0, bone]
    if goal.object:
        matrices = _matrices(goal.object, take.timing.frames()[first:stop])
    turns = None
    if goal.turns_along:
        axes = matrices[:, :3, :3]
        carried = rotations.from_matrix(axes / length(axes.swapaxes(1, 2))[:, None].clip(1e-30))
        grip = rotations.multiply(rotations.inverse(carried[0]), world_rotations(pose)[0, bone])
        turns = rotations.multiply(carried, grip)
    return Pin(bone, first, goal.falloff, matrices[:, :3, 3], turns)


def _solids(name: str, frames: Array, size: float) -> list[tuple[Array, Array]]:
    if not name:
        raise UserError("Stay Out has no object: choose the one that is in the way")
    return [
        box_faces(np.broadcast_to(box.cubes(THINNEST * size), (len(frames), 4, 4)), FLESH * size)
        for box in boxes_of(name, frames)
    ]
