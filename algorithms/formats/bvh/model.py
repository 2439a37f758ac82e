"""A BVH file as it is written: its own units, axes, channel order and degrees."""

from dataclasses import dataclass, replace

import numpy as np

from ...motion import eulers
from ...motion.model import Motion, Skeleton
from ...numerics.arrays import Array

Vector = tuple[float, float, float]
POSITIONS = ("Xposition", "Yposition", "Zposition")
ROTATIONS = ("Xrotation", "Yrotation", "Zrotation")
SCALES = ("Xscale", "Yscale", "Zscale")


@dataclass(frozen=True)
class Joint:
    name: str
    parent: int  # -1 for a root
    offset: Vector
    channels: tuple[str, ...]
    end_site: Vector | None = None
    adds_offset: bool = False  # its position channels add to the offset, and do not replace it

    def rest_position(self) -> Vector:
        """What the position channels hold at rest."""
        return (0.0, 0.0, 0.0) if self.adds_offset else self.offset

    def euler_order(self) -> str:
        """A file lists the outermost rotation first, which is the reverse of Blender's order."""
        listed = [channel[0] for channel in self.channels if channel in ROTATIONS]
        return "".join([*listed, *(axis for axis in "XYZ" if axis not in listed)])[::-1]


@dataclass(frozen=True, eq=False)
class Bvh:
    joints: tuple[Joint, ...]  # in the file's order, so parents first
    rate: float
    values: Array  # (frames, channels)
    warnings: tuple[str, ...] = ()


def with_added_offsets(joints: tuple[Joint, ...], values: Array) -> tuple[Joint, ...]:
    """Marks the joints whose position channels, in place of the offset, would fold the bone up."""
    starts = np.cumsum([0, *(len(joint.channels) for joint in joints)])
    reaches = {}  # how far the channels put a joint from its parent, over how far the offset does
    for index, joint in enumerate(joints):
        axes = [axis for axis, name in enumerate(POSITIONS) if name in joint.channels]
        if offset := np.linalg.norm(np.take(joint.offset, axes)):
            columns = [starts[index] + joint.channels.index(POSITIONS[axis]) for axis in axes]
            reaches[index] = np.linalg.norm(np.nan_to_num(values[:, columns]), axis=1) / offset
    inner = [np.median(reach) for index, reach in reaches.items() if joints[index].parent >= 0]
    # Hips under a root may well stay near it, but not most of the joints.
    is_custom = len(inner) > 2 and np.median(inner) < 0.25
    return tuple(
        replace(joint, adds_offset=True)
        if index in reaches and (not reaches[index].any() or (is_custom and joint.parent >= 0))
        else joint
        for index, joint in enumerate(joints)
    )


def skeleton_of(joints: tuple[Joint, ...]) -> Skeleton:
    """Rest rotations are the identity. A tail lies at the end site or amid the children."""
    offsets = np.array([joint.offset for joint in joints], dtype=float)
    tips = np.array([joint.end_site or (0, 0, 0) for joint in joints], dtype=float)
    names, parents = [joint.name for joint in joints], [joint.parent for joint in joints]
    skeleton = Skeleton.from_bones(names, parents, offsets, tips)
    for bone, children in enumerate(skeleton.children()):
        if bone and children and joints[bone - 1].end_site is None:
            skeleton.tips[bone] = skeleton.rest_offsets[children].mean(axis=0)
    return skeleton


def to_motion(bvh: Bvh) -> Motion:
    """In the file's units and axes."""
    motion = Motion.at_rest(skeleton_of(bvh.joints), bvh.rate, len(bvh.values)).map(np.array)
    columns = iter(bvh.values.T)
    for bone, joint in enumerate(bvh.joints, 1):
        degrees = np.zeros((len(motion), 3))
        for channel, column in zip(joint.channels, columns, strict=False):
            axis = "XYZ".index(channel[0])
            if channel in POSITIONS:
                motion.translations[:, bone, axis] = column - joint.rest_position()[axis]
            elif channel in SCALES:
                motion.scales[:, bone, axis] = column
            else:
                degrees[:, axis] = column
        motion.rotations[:, bone] = eulers.to_quats(np.radians(degrees), joint.euler_order())
    return motion


def from_motion(joints: tuple[Joint, ...], motion: Motion) -> Bvh:
    """The reverse of `to_motion`. A joint gains the channels that it moves in and lacks."""
    complete, columns = [], []
    reach = np.abs([joint.offset for joint in joints]).max() or 1.0
    for bone, joint in enumerate(joints, 1):
        angles = np.degrees(eulers.from_quats(motion.rotations[:, bone], joint.euler_order()))
        positions = motion.translations[:, bone] + joint.rest_position()
        channels = joint.channels
        for kinds, change, least in (
            (POSITIONS, motion.translations[:, bone], 1e-4 * reach),
            (ROTATIONS, angles, 1e-2),
        ):
            moved = np.abs(change).max(axis=0) > least
            if any(
                moves and kind not in channels for kind, moves in zip(kinds, moved, strict=True)
            ):
                lacking = tuple(kind for kind in kinds if kind not in channels)
                channels = lacking + channels if kinds is POSITIONS else channels + lacking
        curves = [*positions.T, *angles.T, *motion.scales[:, bone].T]
        by_channel = dict(zip(POSITIONS + ROTATIONS + SCALES, curves, strict=True))
        columns += [by_channel[channel] for channel in channels]
        complete.append(replace(joint, channels=channels))
    return Bvh(tuple(complete), motion.rate, np.column_stack(columns))
