"""What no body can do: joints beyond their range, and leaps of the whole body."""

from collections.abc import Iterator

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.breaks import LEAP, find_breaks
from ..feet.teleports import close_teleports
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, unit
from ..smoothing.hinges import bends, find_hinges
from .findings import Finding, Kind, bone_text, distance_text, stretches

# Well beyond a healthy joint's range, as a skeleton's joints do not lie where the body's do.
BACKWARD = np.radians(20)
FOLDED = np.radians(170)
WRUNG = np.radians(120)  # of a wrist, an ankle or one bone of the spine, from its usual pose
PAUSE = 0.5  # seconds within which a fault that comes back is the same finding
SAMPLES = 200  # poses from which the usual one is taken


def find_impossible_joints(motion: Motion, anatomy: Anatomy) -> Iterator[Finding]:
    """The ranges are a human's, so other bodies have none."""
    if not anatomy.is_biped:
        return
    poses, skeleton = forward(motion), motion.skeleton

    def beyond(bone: int, angles: Array, limit: float, what: str) -> Iterator[Finding]:
        for first, stop in stretches(angles > limit, PAUSE * motion.rate):
            most = float(angles[first:stop].max())
            text = f"{bone_text(skeleton.names[bone])} {what.format(f'{np.degrees(most):.0f}°')}"
            yield Finding(Kind.IMPOSSIBLE_JOINT, first, stop, bone, most, most / limit, text)

    for hinge in find_hinges(motion, anatomy):
        bend = bends(poses, hinge)
        bend = np.where(bend < -FOLDED, bend + 2 * np.pi, bend)
        yield from beyond(hinge.limb.lower, -bend, BACKWARD, "bends {} the wrong way")
        yield from beyond(hinge.limb.lower, bend, FOLDED, "folds up by {}")
    top = anatomy.head or anatomy.chest or anatomy.hips
    spine = skeleton.chain(top)[len(skeleton.chain(anatomy.hips)) :]
    ends = [limb.end for limb in (*anatomy.legs, *anatomy.arms) if limb.end is not None]
    for bone in (*spine, *ends):
        turned = rotations.angle_between(motion.rotations[:, bone], _usual(motion, bone))
        yield from beyond(bone, turned, WRUNG, "is turned {} from its usual pose")


def _usual(motion: Motion, bone: int) -> Array:
    """The medoid, which a stretch of wrong poses does not pull as it would the mean."""
    quats = unit(motion.thinned(SAMPLES).rotations[:, bone])
    return quats[np.arccos(np.minimum(np.abs(quats @ quats.T), 1)).sum(axis=1).argmin()]


def find_teleports(motion: Motion, anatomy: Anatomy, metres: float) -> Iterator[Finding]:
    """Those that Ground closes. Without legs, the breaks at which the root leaps."""
    hips = ground_plane.chain_poses(motion, anatomy.hips).heads[:, -1]
    steps = length(np.diff(hips, axis=0)) / anatomy.size
    if anatomy.legs:
        jumps = close_teleports(motion, anatomy)[1]
    else:
        jumps = find_breaks(motion, anatomy)
        jumps = jumps[steps[jumps - 1] > LEAP]
    carrier = ground_plane.carrier(motion, anatomy)
    for at in jumps.tolist():
        way = float(steps[at - 1])
        text = f"The body jumps by {distance_text(way * metres)} in one frame"
        yield Finding(
            Kind.TELEPORT, at - 1, at + 1, carrier, way * metres, max(way / LEAP, 1), text
        )
