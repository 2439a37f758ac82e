"""Poses for fingers, from where their joints lie, so that names, rolls and counts do not matter."""

from dataclasses import replace

import numpy as np

from ..body.anatomy import Anatomy
from ..body.fingers import Fingers, find_digits, palm_axes
from ..motion import rotations
from ..motion.kinematics import Poses, forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array

STILL = np.radians(2)

# Set by eye. The degrees by which the three joints bend, for the index and for the last finger:
_CLENCHED = ((80, 100, 60), (88, 100, 60))
CURLS = {
    "RELAXED": ((14, 24, 12), (24, 34, 18)),
    "FIST": _CLENCHED,
    "GRIP": ((42, 62, 38), (54, 62, 38)),
    "POINT": _CLENCHED,
}
# Where the thumb's three bones point: along the fingers, to its own side, and out of the palm.
_TUCKED = ((0.8, 0.3, 0.5), (0.85, -0.2, 0.48), (0.4, -0.9, 0.05))
THUMBS = {
    "RELAXED": ((0.72, 0.5, 0.48), (0.88, 0.25, 0.4), (0.92, 0.05, 0.38)),
    "FIST": _TUCKED,
    "GRIP": ((0.5, 0.4, 0.77), (0.55, 0.05, 0.83), (0.85, -0.25, 0.45)),
    "POINT": _TUCKED,
}


def hand_pose(motion: Motion, anatomy: Anatomy, side: int, pose: str) -> dict[int, Array]:
    """The rotation of each finger bone of the left (0) or right hand; none without fingers."""
    # Some files keep the bones' lengths in position channels, and not in the rest pose.
    rest = Motion.at_rest(motion.skeleton)
    rest = replace(rest, translations=np.median(motion.translations, axis=0, keepdims=True))
    poses, arm = forward(rest), anatomy.arms[side]
    ahead = anatomy.facing(poses)[0]
    thumb, fingers = find_digits(poses, arm, ahead)
    if not fingers:
        return {}
    out, across, down = palm_axes(poses, arm, side, thumb, fingers, ahead)
    turns: dict[int, Array] = {}
    for place, chain in zip(np.linspace(0, 1, len(fingers)), fingers, strict=True):
        first, last = np.radians(CURLS[pose])
        curls = np.cumsum(first + place * (last - first)) * (pose != "POINT" or place > 0)
        # Fewer bones each bend a little further.
        joints = np.arange(len(chain)) * 3 / len(chain) + 0.25 * (len(chain) < 3)
        curls = np.interp(joints, range(3), curls)
        straight = _aimed(poses, chain, np.tile(out, (len(chain), 1)))
        bent = rotations.multiply(rotations.about(np.cross(out, down), curls), straight)
        turns |= dict(zip(chain, bent, strict=True))
    if thumb:
        ways = np.array(THUMBS[pose])[-len(thumb) :] if len(thumb) > 1 else THUMBS[pose][1:2]
        aimed = _aimed(poses, thumb, ways @ np.array([out, across, down]))
        turns |= dict(zip(thumb, aimed, strict=True))
    world, skeleton, posed = world_rotations(rest)[0], rest.skeleton, {}
    for bone, turn in turns.items():
        above = turns.get(skeleton.parents[bone], rotations.IDENTITY)
        own = rotations.to_rotvec(rotations.multiply(rotations.inverse(above), turn))
        posed[bone] = rotations.from_rotvec(rotations.rotate(rotations.inverse(world[bone]), own))
    return posed


def _aimed(poses: Poses, chain: tuple[int, ...], ways: Array) -> Array:
    """The turns (bones, 4) that point each bone its way. Files store no tails to go by."""
    heads, children = poses.heads[0], poses.skeleton.children()
    turn, turns = rotations.IDENTITY, []
    own = poses.tail(chain[0])[0] - heads[chain[0]]
    for bone, way in zip(chain, ways, strict=True):
        if children[bone]:
            own = heads[children[bone][0]] - heads[bone]
        turn = rotations.multiply(rotations.between(rotations.rotate(turn, own), way), turn)
        turns.append(turn)
    return np.array(turns)


def with_hand_pose(motion: Motion, posed: dict[int, Array], shares: Array) -> Motion:
    """`shares` (frames,) says how much of the pose each frame takes."""
    quats = motion.rotations.copy()
    for bone, quat in posed.items():
        mixed = rotations.slerp(quats[:, bone], np.tile(quat, (len(quats), 1)), shares)
        quats[:, bone] = rotations.continuous(np.where(shares[:, None] > 0, mixed, quats[:, bone]))
    return replace(motion, rotations=quats)


def has_captured_fingers(motion: Motion, fingers: Fingers) -> bool:
    """Suits without gloves often export fingers that never move, or a stub or two."""
    quats = motion.rotations[1:]  # the first frame may be a T-pose
    moving = [
        rotations.angle_between(quats[:, chain], quats[:1, chain]).max(initial=0) > STILL
        for chain in fingers.values()
    ]
    return len(moving) > 2 and any(moving)
