"""Following the markers through a take with the fitted figure, without flipping a limb."""

from dataclasses import replace

import numpy as np

from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.filters import averaged
from ..numerics.progress import Progress
from . import figure, posing
from .aiming import aimed
from .body import Body, Mounts
from .posing import Model, Targets
from .searching import searched, spread

COARSE_RATE = 15.0  # poses a second that are searched for; those between start from them
CALM = 0.05  # seconds over which what the markers leave open is evened out
HOLD = np.radians(8)  # from that even course, which costs as much as one deviation of a marker
AT_ONCE = 2048  # frames


def mounts_of(model: Model) -> Mounts:
    """The model as the repairs of swaps and gaps take it."""
    still = np.tile(rotations.IDENTITY, (1, len(figure.NAMES), 1))
    rest = Motion.at_rest(figure.posed(model.measures, 1.0, np.zeros((1, 3)), still, 1.0).skeleton)
    to_bones = rotations.inverse(world_rotations(rest)[0, model.bones + 1])
    return Mounts(Body.of(rest), model.bones + 1, rotations.rotate(to_bones, model.offsets))


def aimed_poses(mounts: Mounts, places: Array, rate: float) -> Array:
    """A first guess for each frame, which needs no other."""
    motion = aimed(mounts, places, rate)
    rest = world_rotations(Motion.at_rest(motion.skeleton))[0, 1:]
    turns = rotations.multiply(
        rest, rotations.multiply(motion.rotations[:, 1:], rotations.inverse(rest))
    )
    hips = motion.skeleton.rest_offsets[1] + rotations.rotate(rest[0], motion.translations[:, 1])
    return posing.poses_of(hips, turns)


def _between(poses: Array, at: Array, frames: int) -> Array:
    """`poses` are those of the frames `at`."""
    place = np.interp(np.arange(frames), at, np.arange(len(at)))
    before = place.astype(int)
    after, share = np.minimum(before + 1, len(at) - 1), place - before
    result = poses[before] + share[:, None, None] * (poses[after] - poses[before])
    hips = rotations.from_rotvec(poses[:, 0])
    result[:, 0] = rotations.to_rotvec(rotations.slerp(hips[before], hips[after], share))
    return result


def tracked(
    model: Model, mounts: Mounts, targets: Targets, rate: float, progress: Progress
) -> Array:
    """The poses (frames, bones + 1, 3) of a whole take."""
    frames = len(targets.places)
    count = int(np.ceil((frames - 1) * min(COARSE_RATE / rate, 1))) + 1
    at = np.linspace(0, frames - 1, count).round().astype(int)
    coarse = targets.only(at)
    poses, cost = aimed_poses(mounts, coarse.places, min(COARSE_RATE, rate)), np.empty(count)
    for first in range(0, count, posing.AT_ONCE):
        progress(0.3 * first / count)
        part = slice(first, first + posing.AT_ONCE)
        poses[part], cost[part] = searched(model, poses[part], coarse.only(part))
    spread(model, poses, cost, coarse)
    poses = _between(poses, at, frames)
    for done in (0.35, 0.7):
        targets = replace(targets, anchors=averaged(poses, CALM * rate), hold=HOLD)
        for first in range(0, frames, AT_ONCE):
            progress(done + 0.3 * first / frames)
            part = slice(first, first + AT_ONCE)
            poses[part] = posing.refined(model, poses[part], targets.only(part), 10)[0]
    return poses
