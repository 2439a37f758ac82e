"""From a motion in the scene's space to the joints and channels of a BVH file."""

from dataclasses import dataclass, replace

import numpy as np

from ...body.anatomy import Z_UP
from ...body.rooting import SAME_REST
from ...motion import rotations
from ...motion.kinematics import forward, world_rotations
from ...motion.model import OBJECT, Motion, Skeleton
from ...numerics.arrays import Array
from .model import POSITIONS, ROTATIONS, SCALES, Bvh, Joint, Vector, from_motion, skeleton_of
from .standing import FileSpace

USUAL_SPACE = FileSpace(unit=0.01, up=(0.0, 1.0, 0.0))
FRAMES_AT_ONCE = 4000  # the bones' axes are not held for a whole take


@dataclass(frozen=True)
class Header:
    """The file that a skeleton came from."""

    joints: tuple[Joint, ...]
    bones: tuple[str, ...]  # the bone of each joint
    space: FileSpace


def to_bvh(motion: Motion, header: Header | None) -> Bvh:
    """With the given header if it still describes the skeleton, else Y up in centimetres."""
    skeleton = motion.skeleton
    starts = range(0, len(motion), FRAMES_AT_ONCE)
    heads = np.concatenate([forward(motion.cut(at, at + FRAMES_AT_ONCE)).heads for at in starts])
    if header and (scale := scale_against(header, motion)):
        rest = Motion.at_rest(replace(skeleton, placement=np.eye(4)))
        heads /= scale
    else:
        # The file's rest pose is the skeleton's as it stands in the world at the first frame.
        rest = Motion.at_rest(skeleton).map(np.array)
        rest.rotations[0, OBJECT] = motion.rotations[0, OBJECT]
        rest.scales[0, OBJECT] = motion.scales[0, OBJECT]
        header = _new_header(rest)

    bones = [OBJECT, *(skeleton.names.index(name) for name in header.bones)]
    to_file = rotations.between(Z_UP, np.array(header.space.up))
    turns = rotations.multiply(world_rotations(motion), rotations.inverse(world_rotations(rest)))
    turns = turns[:, bones]
    turns[..., 1:] = turns[..., 1:] @ rotations.to_matrix(to_file).T
    heads = heads[:, bones] @ np.linalg.inv(header.space.matrix()).T
    turns[:, OBJECT], heads[:, OBJECT] = rotations.IDENTITY, 0

    joints = skeleton_of(header.joints)
    parents = np.maximum(joints.parents, OBJECT)
    undo = rotations.inverse(turns[:, parents])
    scales = _even_scales(motion, header, bones)
    offsets = rotations.rotate(undo, heads - heads[:, parents])
    for bone in np.flatnonzero((scales != 1).any(axis=(0, 2))).tolist():
        offsets[:, joints.subtree(bone)[1:]] /= scales[:, bone, None]
    # Blender rounds a bone's direction, so the header's offsets may be a hair from the skeleton's.
    resting = forward(rest).heads[0, bones] @ np.linalg.inv(header.space.matrix()).T
    resting[OBJECT] = 0
    in_file = Motion(
        joints,
        motion.rate,
        start=0.0,
        rotations=rotations.multiply(undo, turns),
        translations=offsets - (resting - resting[parents]),
        scales=scales,
    )
    return from_motion(header.joints, in_file)


def _even_scales(motion: Motion, header: Header, bones: list[int]) -> Array:
    """For the joints with scale channels. Any other scale shows in the positions below it."""
    scales = np.ones((len(motion), len(bones), 1))
    for index, joint in enumerate(header.joints, 1):
        if set(SCALES) <= set(joint.channels):
            volume = motion.scales[:, bones[index]].prod(axis=1)
            scales[:, index, 0] = np.where(volume == 0, 1, np.cbrt(volume))
    return np.broadcast_to(scales, (len(motion), len(bones), 3))


def scale_against(header: Header, motion: Motion) -> float | None:
    """The figure's size over the header's. None unless the header still describes the figure."""
    names = motion.skeleton.names
    stretches = np.linalg.svd(forward(motion.cut(0, 1)).axes[0, OBJECT], compute_uv=False)
    # An unevenly scaled figure has other proportions than its header.
    if set(header.bones) != set(names[1:]) or np.ptp(stretches) > 1e-4 * stretches[0]:
        return None
    rest = forward(Motion.at_rest(replace(motion.skeleton, placement=np.eye(4))))
    ours = rest.heads[0, [names.index(name) for name in header.bones]]
    theirs = forward(Motion.at_rest(skeleton_of(header.joints))).heads[0, 1:]
    theirs = theirs @ header.space.matrix().T
    is_same = np.allclose(
        ours, theirs, atol=SAME_REST * np.ptp(np.vstack([theirs, (0, 0, 0)]), axis=0).max()
    )
    return float(stretches.mean() or 1) if is_same else None


def _depth_first(skeleton: Skeleton) -> list[int]:
    return sorted(range(1, len(skeleton)), key=skeleton.chain)


def _new_header(rest: Motion) -> Header:
    skeleton, poses = rest.skeleton, forward(rest)
    to_file = np.linalg.inv(USUAL_SPACE.matrix())
    heads, tails, children = poses.heads[0].copy(), poses.tails()[0], skeleton.children()
    heads[OBJECT] = 0
    order = _depth_first(skeleton)

    def in_file(vector: Array) -> Vector:
        x, y, z = (to_file @ vector).round(6).tolist()
        return x, y, z

    joints = []
    for bone in order:
        parent = skeleton.parents[bone]
        joints.append(
            Joint(
                name="_".join(skeleton.names[bone].split()),  # most readers stop at a space
                parent=order.index(parent) if parent else -1,
                offset=in_file(heads[bone] - heads[parent]),
                channels=(() if parent else POSITIONS) + ROTATIONS[::-1],
                end_site=None if children[bone] else in_file(tails[bone] - heads[bone]),
                hides_offset=not parent,
            )
        )
    return Header(tuple(joints), tuple(skeleton.names[bone] for bone in order), USUAL_SPACE)
