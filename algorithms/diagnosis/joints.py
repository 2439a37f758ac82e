"""What no body can do: joints beyond their range, and leaps of the whole body."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.breaks import LEAP, find_breaks
from ..body.ranges import FLEXION, TWIST, medoid
from ..feet.teleports import close_teleports
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, unit
from ..smoothing.hinges import bends, find_hinges
from ..smoothing.limits import Breach, limit_joints
from .findings import Finding, Kind, bone_text, distance_text, stretches

# Well beyond a healthy joint's range, as a skeleton's joints do not lie where the body's do.
BACKWARD = np.radians(20)
FOLDED = np.radians(170)
WRUNG = np.radians(120)  # of an ankle, from its usual pose
PAUSE = 0.5  # seconds within which a fault that comes back is the same finding
SAMPLES = 200  # poses from which the usual one is taken
WAYS = ("bends by {}", "bends {} backwards", "bends {} sideways", "is twisted by {}")
FORWARDS = 0


def find_impossible_joints(motion: Motion, anatomy: Anatomy) -> Iterator[Finding]:
    """The ranges are a human's, so other bodies have none."""
    if not anatomy.is_biped:
        return
    skeleton = motion.skeleton

    def beyond(bone: int, angles: Array, limit: float, what: str) -> Iterator[Finding]:
        for first, stop in stretches(angles > limit, PAUSE * motion.rate):
            most = float(angles[first:stop].max())
            text = f"{bone_text(skeleton.names[bone])} {what.format(f'{np.degrees(most):.0f}°')}"
            yield Finding(Kind.IMPOSSIBLE_JOINT, first, stop, bone, most, most / limit, text)

    for hinge in find_hinges(motion, anatomy):
        bend = bends(forward(motion, [hinge.limb.tip]), hinge)
        bend = np.where(bend < -FOLDED, bend + 2 * np.pi, bend)
        yield from beyond(hinge.limb.lower, -bend, BACKWARD, "bends {} the wrong way")
        yield from beyond(hinge.limb.lower, bend, FOLDED, "folds up by {}")
    for bone in (leg.end for leg in anatomy.legs if leg.end is not None):
        usual = medoid(unit(motion.thinned(SAMPLES).rotations[:, bone]))
        turned = rotations.angle_between(motion.rotations[:, bone], usual)
        yield from beyond(bone, turned, WRUNG, "is turned {} from its usual pose")
    everywhere = np.ones(motion.rotations.shape[:2], bool)
    yield from describe_breaches(limit_joints(motion, anatomy, everywhere, strains=True)[1], motion)


def describe_breaches(breaches: Iterable[Breach], motion: Motion) -> Iterator[Finding]:
    """Of the ranges of fingers, wrists, the neck and the spine."""
    for each in breaches:
        kind, bone, axis = each.joint.kind, each.joint.bones[-1], int(np.abs(each.excess).argmax())
        is_swing = axis != TWIST and not kind.is_finger
        angle = float(length(each.angles[:TWIST]) if is_swing else each.angles[axis])
        way = FORWARDS if is_swing or (axis == FLEXION and angle > 0) else 1 + axis
        text = WAYS[way].format(f"{abs(np.degrees(angle)):.0f}°")
        text = f"{bone_text(motion.skeleton.names[bone])} {'is flipped' if each.is_flip else text}"
        severity = max(abs(angle) / np.radians(kind.value[1][way]), 1)
        yield Finding(
            Kind.IMPOSSIBLE_JOINT, each.first, each.stop, bone, abs(angle), severity, text
        )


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
