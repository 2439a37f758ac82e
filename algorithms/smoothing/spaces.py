"""Whether each bone is smoothed against its parent or against the world.

An inertial suit or a tracker measures each bone on its own. Its error then shows in the bone's
rotation and, reversed, in its child's. Smoothing those two differently would undo the
cancellation and shake the whole limb, so such a child is smoothed in the world.
"""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..motion.model import Motion, Skeleton
from ..numerics.arrays import Array, length

PROBES = 100  # moments at which the roughness is measured
ORDER = 4  # of the difference that measures it
CALMER = 0.92  # roughness in the world over that against the parent, below which the world wins
LOCKED = 1e-12  # the mean square of a quaternion component that a joint does not use


def calmer_in_world(motion: Motion, strengths: Array) -> Array:
    """The bones that are better smoothed in the world, given each bone's strength."""
    skeleton = motion.skeleton
    starts = np.unique(np.linspace(0, len(motion) - ORDER - 1, PROBES).astype(int))
    frames = (starts + np.arange(ORDER + 1)[:, None]).ravel()
    probes = motion.map(lambda values: values[frames])

    def roughness(quats: Array) -> Array:
        quats = rotations.continuous(quats.reshape(ORDER + 1, len(starts), -1, 4))
        return np.median(length(np.diff(quats, ORDER, axis=0)[0]), axis=0)

    local = roughness(probes.rotations)
    calmer = roughness(world_rotations(probes)) < CALMER * local
    # A hinge stays a hinge only against its parent.
    poses = probes.rotations.swapaxes(0, 1).astype(float)
    calmer &= np.linalg.eigvalsh(poses.swapaxes(1, 2) @ poses)[:, 0] > LOCKED * len(frames)
    # A child would take on the noise that a less smoothed ancestor keeps.
    for bone in np.flatnonzero(calmer).tolist():
        moving = [above for above in skeleton.chain(bone) if local[above] > LOCKED]
        calmer[bone] = (strengths[moving] == strengths[bone]).all()
    return calmer


def into_spaces(motion: Motion, in_world: Array) -> Motion:
    """The motion with the rotations of some bones replaced by their orientations in the world."""
    if not in_world.any():
        return motion
    mixed = np.where(in_world[:, None], world_rotations(motion), motion.rotations)
    return replace(motion, rotations=mixed)


def out_of_spaces(skeleton: Skeleton, mixed: Array, in_world: Array) -> Array:
    """Local rotations (frames, bones, 4) from those that `into_spaces` gave."""
    local = mixed.copy()
    above = sorted({b for bone in np.flatnonzero(in_world).tolist() for b in skeleton.chain(bone)})
    if not above:
        return local
    worlds = {-1: world_rotations(Motion.at_rest(skeleton))[0, 0]}
    for bone in above:
        rest = rotations.multiply(worlds[skeleton.parents[bone]], skeleton.rest_rotations[bone])
        if in_world[bone]:
            worlds[bone] = mixed[:, bone]
            local[:, bone] = rotations.multiply(rotations.inverse(rest), mixed[:, bone])
        else:
            worlds[bone] = rotations.multiply(rest, mixed[:, bone])
    return local
