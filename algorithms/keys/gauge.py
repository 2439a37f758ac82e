"""How far a motion is from the original in the world, and which channels are to blame."""

from collections.abc import Iterator

import numpy as np

from ..motion import rotations
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, length, unit

KINDS = ("rotation", "translation", "scale")
CHUNK = 100_000  # poses of bones that are worked on at once, which bounds memory and waiting
PEAK_WIDTH = 8  # samples to either side within which only the largest error is dealt with


class Gauge:
    """Compares motions with a stretch of the original."""

    def __init__(self, original: Motion, radius: float) -> None:
        """`radius` is the flesh around each bone, on which its own twist and scale show."""
        self.original, self.radius = original, radius
        skeleton = original.skeleton
        self.leaves = np.flatnonzero([not children for children in skeleton.children()])
        self.owners = np.append(np.arange(len(skeleton)), self.leaves)
        self.poses = forward(original)
        self.points = self._points(self.poses)

        # How far a point moves at most for a radian, a unit of translation and a unit of scale.
        self.levers = np.empty((len(original), len(skeleton), len(KINDS)))
        for bone in range(len(skeleton)):
            carried = self.points[:, np.isin(self.owners, skeleton.subtree(bone))]
            self.levers[:, bone] = length(carried - self.poses.heads[:, bone, None]).max(1)[:, None]
        self.levers = np.maximum(self.levers, radius)
        stretch = length(self.poses.axes.swapaxes(2, 3)).max(axis=2)
        stretch[:, 1:] = stretch[:, skeleton.parents[1:]]
        stretch[:, 0] = length(skeleton.placement[:3, :3].T).max()
        self.levers[..., 1] = stretch

    def own_changes(self, motion: Motion) -> Array:
        """(frames, bones, kinds): in radians, the bone's units and a share of its scale."""
        original = self.original
        chords = length(
            rotations.nearest(motion.rotations, original.rotations) - original.rotations
        )
        sizes = np.maximum(np.abs(original.scales).max(axis=2), 1e-6)
        return np.stack(
            [
                4 * np.arcsin(chords / 2),
                length(motion.translations - original.translations),
                length(motion.scales - original.scales) / sizes,
            ],
            axis=-1,
        )

    def culprits(self, motion: Motion, limit: float) -> Array:
        """Rows of frame, bone and kind that need a better fit. Empty if all is in `limit`."""
        own = self.own_changes(motion)
        twisted = np.argwhere(_peaks(own * (self.radius, 0, self.radius), limit))
        poses = forward(motion)
        misses = self._points(poses) - self.points
        distances = length(misses)
        frames, points = np.nonzero(_peaks(distances, limit) & self._worst_in_line(distances))
        if not len(frames):
            return twisted

        bones, shares = self._shares(poses, frames, points, unit(misses[frames, points]))
        # The bones that add most are blamed, as many as it takes to explain the excess.
        order = np.argsort(-shares, axis=1)
        bones, shares = (np.take_along_axis(values, order, axis=1) for values in (bones, shares))
        excess = distances[frames, points, None] - limit
        rows, ranks = np.nonzero((shares > 0) & (shares.cumsum(1) - shares < excess))
        frames, bones = frames[rows], bones[rows, ranks]
        kinds = (own[frames, bones] * self.levers[frames, bones]).argmax(axis=1)
        return np.vstack([twisted, np.column_stack([frames, bones, kinds])])

    def _worst_in_line(self, distances: Array) -> Array:
        """Where no point further down is worse off. Mending that one mends those above it too."""
        worst = distances.T.copy()
        parents = np.append(self.original.skeleton.parents, self.leaves)
        for point in range(len(parents) - 1, 0, -1):
            worst[parents[point]] = np.maximum(worst[parents[point]], worst[point])
        return distances >= worst.T

    def _points(self, poses: Poses) -> Array:
        tails = np.stack([poses.tail(int(leaf)) for leaf in self.leaves], axis=1)
        return np.concatenate([poses.heads, tails], axis=1)

    def _shares(
        self, poses: Poses, frames: Array, points: Array, ways: Array
    ) -> tuple[Array, Array]:
        """The bones above each point, and how far each moves it along the way that it is off."""
        parents = np.array(poses.skeleton.parents)
        bones, moves = [self.owners[points]], []
        places = self.points[frames, points]
        while (bones[-1] >= 0).any():
            at = (frames, bones[-1])
            # Where the point would be if everything below this bone were as in the original.
            inside = _inverse(self.poses.axes[at]) @ (places - self.poses.heads[at])[..., None]
            moved = poses.heads[at] - self.poses.heads[at]
            moved += ((poses.axes[at] - self.poses.axes[at]) @ inside)[..., 0]
            moves.append(dot(moved, ways) * (bones[-1] >= 0))
            bones.append(np.where(bones[-1] > 0, parents[bones[-1]], -1))
        return np.array(bones[:-1]).T, -np.diff(moves, axis=0, append=0).T


def chunks(motion: Motion) -> Iterator[tuple[int, Motion]]:
    """Stretches of the motion, each after the index of its first frame."""
    size = max(CHUNK // len(motion.skeleton), 1)
    return ((first, motion.cut(first, first + size)) for first in range(0, len(motion), size))


def _peaks(errors: Array, limit: float) -> Array:
    """Where `errors` (frames, ...) are above the limit, and the largest nearby in time."""
    found = np.nonzero(errors > limit)
    nearby = np.clip(found[0] + np.arange(-PEAK_WIDTH, PEAK_WIDTH + 1)[:, None], 0, len(errors) - 1)
    peaks = np.zeros(errors.shape, bool)
    peaks[found] = errors[found] >= errors[(nearby, *found[1:])].max(axis=0)
    return peaks


def _inverse(matrices: Array) -> Array:
    """Like `pinv` it accepts a bone that is scaled to nothing, and it is much quicker."""
    flat = np.linalg.det(matrices) == 0
    return np.linalg.inv(np.where(flat[:, None, None], np.eye(3), matrices))
