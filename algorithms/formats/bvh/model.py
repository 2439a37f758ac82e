"""A BVH file as it is written: its own units, axes, channel order and degrees."""

from dataclasses import dataclass, replace

import numpy as np

from ...motion import eulers
from ...motion.model import Motion, Skeleton
from ...numerics.arrays import Array, length

Vector = tuple[float, float, float]
POSITIONS = ("Xposition", "Yposition", "Zposition")
ROTATIONS = ("Xrotation", "Yrotation", "Zrotation")
SCALES = ("Xscale", "Yscale", "Zscale")
LEAST_SHIFT = 5e-4  # of a long bone, so 0.2 mm on an adult: less is rounding, and not motion


@dataclass(frozen=True)
class Joint:
    name: str
    parent: int  # -1 for a root
    offset: Vector
    channels: tuple[str, ...]
    end_site: Vector | None = None
    adds_offset: bool = False  # its position channels add to the offset, and do not replace it
    # The file has OFFSET 0 0 0. Readers differ on whether the channels add, and then it is moot.
    hides_offset: bool = False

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


def with_hidden_offsets(joints: tuple[Joint, ...], values: Array) -> tuple[Joint, ...]:
    """A limb's joint that has no offset rests where its position channels keep it."""
    starts = np.cumsum([0, *(len(joint.channels) for joint in joints)])
    parents, found = [joint.parent for joint in joints], list(joints)
    is_in_limb: list[bool] = []  # below the first fork, so it is not the hips, which may travel
    for index, joint in enumerate(joints):
        parent = joint.parent
        is_in_limb.append(parent >= 0 and (is_in_limb[parent] or parents.count(parent) > 1))
        if is_in_limb[-1] and not any(joint.offset) and set(POSITIONS) <= set(joint.channels):
            places = values[:, [starts[index] + joint.channels.index(name) for name in POSITIONS]]
            places = places[np.isfinite(places).all(axis=1)]
            usual = np.median(places, axis=0) if len(places) else np.zeros(3)
            if usual.any() and np.median(length(places - usual)) < length(usual) / 2:
                x, y, z = usual.tolist()
                found[index] = replace(joint, offset=(x, y, z), hides_offset=True)
    return tuple(found)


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
    # The longest offset may be the way from a far root to the hips.
    lengths = sorted(float(length(np.array(each.offset))) for each in joints if each.parent >= 0)
    least = LEAST_SHIFT * (max(lengths[:-1], default=0) or max(lengths, default=0) or 1.0)
    for bone, joint in enumerate(joints, 1):
        angles = np.degrees(eulers.from_quats(motion.rotations[:, bone], joint.euler_order()))
        if (np.abs(angles[:, _lacking(joint, ROTATIONS)]) > 1e-2).any():
            more = (name for name in ROTATIONS if name not in joint.channels)
            joint = replace(joint, channels=(*joint.channels, *more))
        places = motion.translations[:, bone] + joint.offset
        joint = _reaching(joint, places, least)
        positions = places - joint.offset + joint.rest_position()
        curves = [*positions.T, *angles.T, *motion.scales[:, bone].T]
        by_channel = dict(zip(POSITIONS + ROTATIONS + SCALES, curves, strict=True))
        columns += [by_channel[channel] for channel in joint.channels]
        complete.append(joint)
    return Bvh(tuple(complete), motion.rate, np.column_stack(columns))


def _lacking(joint: Joint, channels: tuple[str, ...]) -> Array:
    return np.array([name not in joint.channels for name in channels])


def _reaching(joint: Joint, places: Array, least: float) -> Joint:
    """One that can be at these places. If it only stands elsewhere, its offset says so."""
    lacking = _lacking(joint, POSITIONS)
    if not (np.abs(places - joint.offset)[:, lacking] > least).any():
        return joint
    if not (np.ptp(places[:, lacking], axis=0) > least).any():
        offset = np.where(lacking, places.mean(axis=0).round(6), joint.offset)
        return replace(joint, offset=tuple(offset.tolist()))
    more = (name for name in POSITIONS if name not in joint.channels)
    return replace(joint, channels=(*more, *joint.channels), adds_offset=False, hides_offset=True)
