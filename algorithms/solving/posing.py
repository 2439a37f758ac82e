"""Posing the figure so that it carries its markers where they are seen, in many frames at once.

A pose is (bones + 1, 3): each bone's angles, then the place of the hips. The angles are a swing
and a twist about the bone's own axis, so limits and habits are plain bounds on them. Each frame is
solved by Levenberg-Marquardt, with a pseudo-Huber loss.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, dot, length
from . import figure

AT_ONCE = 128  # frames, whose Jacobians fit the processor's cache
BEYOND = np.radians(4)  # past a joint's range, which costs as much as one deviation of a marker
OUTLYING = 2.5  # deviations, from which a marker's pull stops growing
SETTLED = 0.3  # the fall in cost below which a frame is left as it is
_NEUTRAL = rotations.to_matrix(figure.NEUTRAL)
_ALONG = figure.AXES[:, :, None] * figure.AXES[:, None]
_HABITS = np.append(np.where(figure.USUAL > 0, figure.USUAL, np.inf), np.full((1, 3), np.inf), 0)
_LOWEST, _HIGHEST = (
    np.append(bounds, np.full((1, 3), end), 0)
    for bounds, end in ((figure.LOWEST, -np.inf), (figure.HIGHEST, np.inf))
)
_SPINE = [figure.NAMES.index(name) for name in ("Spine", "Ribs", "Chest", "Neck", "Head")]
_KINKS = np.diff(np.eye(len(_HABITS))[_SPINE], axis=0) / np.radians([[5], [5], [20], [10]])
_EVENNESS = _KINKS.T @ _KINKS  # a spine bends as a curve, where noise would make it buckle


def turns_of(poses: Array) -> Array:
    """Each bone's rotation (frames, bones, 4) in its parent's space."""
    twists = poses[:, :-1] * figure.AXES
    swung = rotations.multiply(figure.NEUTRAL, rotations.from_rotvec(poses[:, :-1] - twists))
    return rotations.multiply(swung, rotations.from_rotvec(twists))


def poses_of(places: Array, turns: Array) -> Array:
    """The inverse of `turns_of`, with the hips' places."""
    own = rotations.multiply(rotations.inverse(figure.NEUTRAL), turns)
    own = rotations.nearest(own, rotations.IDENTITY)
    twists = 2 * np.arctan2(dot(own[..., 1:], figure.AXES), own[..., 0])[..., None] * figure.AXES
    swings = rotations.to_rotvec(rotations.multiply(own, rotations.from_rotvec(-twists)))
    return np.hstack([np.where(figure.USUAL > 0, swings + twists, 0), places[:, None]])


def _crossing(vectors: Array) -> Array:
    """The matrices that take the cross product with the vectors."""
    matrices = np.zeros((*vectors.shape, 3))
    matrices[..., [2, 0, 1], [1, 2, 0]] = vectors
    matrices[..., [1, 2, 0], [2, 0, 1]] = -vectors
    return matrices


@dataclass(frozen=True, eq=False)
class Stance:
    """The posed figure, in the world."""

    heads: Array  # (frames, bones, 3)
    axes: Array  # (frames, bones, 3, 3)
    markers: Array  # (frames, markers, 3)

    def only(self, frames: Array) -> "Stance":
        return Stance(self.heads[frames], self.axes[frames], self.markers[frames])

    def local(self, points: Array) -> Array:
        """Points (frames, points, 3) in the space of every bone: (frames, bones, points, 3)."""
        return (points[:, None] - self.heads[:, :, None]) @ self.axes


@dataclass(frozen=True, eq=False)
class Targets:
    places: Array  # (frames, markers, 3), without NaN
    trust: Array  # (frames, markers): 1 for a sample that is seen, and 0 for one to ignore
    deviation: float  # metres along each axis, by which a marker usually misses
    anchors: Array | None = None  # poses (frames, bones + 1, 3) to stay near
    hold: float = 0.0  # radians from them that cost as much as one deviation

    def only(self, frames: Array | slice) -> "Targets":
        anchors = None if self.anchors is None else self.anchors[frames]
        return replace(self, places=self.places[frames], trust=self.trust[frames], anchors=anchors)


@dataclass(frozen=True, eq=False)
class Model:
    """The figure in one performer's proportions, with their markers."""

    measures: Array  # (figure.MEASURES,), in deviations from the average
    bones: Array  # (markers,)
    offsets: Array  # (markers, 3), from the bone's head

    @cached_property
    def free(self) -> Array:
        """Which numbers of a flattened pose can move a marker."""
        moving = figure.carrying(self.bones)[:, None] & (figure.USUAL > 0)
        return np.flatnonzero(np.append(moving, [True] * 3))

    @cached_property
    def _moves(self) -> Array:
        """(markers * 3, free): 1 where the number moves the marker."""
        below = np.hstack([figure.BELOW[self.bones], np.ones((len(self.bones), 1))])
        return np.repeat(below[:, self.free // 3], 3, axis=0)

    @cached_property
    def evenness(self) -> Array:
        return np.kron(_EVENNESS, np.eye(3))[np.ix_(self.free, self.free)]

    def stance(self, poses: Array) -> Stance:
        offsets = figure.OFFSETS + figure.OFFSET_CHANGES @ self.measures
        axes = np.ascontiguousarray(rotations.to_matrix(turns_of(poses)).swapaxes(0, 1))
        heads = np.empty(axes.shape[:-1])
        heads[0] = poses[:, -1]
        for bone, parent in enumerate(figure.PARENTS[1:], 1):
            heads[bone] = heads[parent] + axes[parent] @ offsets[bone]
            axes[bone] = axes[parent] @ axes[bone]
        markers = heads[self.bones] + np.einsum("mfij,mj->mfi", axes[self.bones], self.offsets)
        return Stance(heads.swapaxes(0, 1), axes.swapaxes(0, 1), markers.swapaxes(0, 1))

    def jacobian(self, poses: Array, stance: Stance, weights: Array) -> Array:
        """How the weighted markers move with the pose: (frames, markers * 3, free)."""
        swings = poses[:, :-1] * (1 - figure.AXES)
        angles, cross = length(swings)[..., None, None] + 1e-6, _crossing(swings)
        rates = np.eye(3) + (1 - np.cos(angles)) / angles**2 * cross
        rates += (angles - np.sin(angles)) / angles**3 * (cross @ cross)
        above = stance.axes[:, list(figure.PARENTS)]
        above[:, 0] = np.eye(3)
        spins = above @ (_NEUTRAL @ rates) * (1 - figure.AXES[:, None]) + stance.axes @ _ALONG
        screws = np.zeros((len(poses), 6, *poses.shape[1:]))
        screws[:, :3, :-1] = spins.swapaxes(1, 2)
        screws[:, 3:, :-1] = (_crossing(stance.heads) @ spins).swapaxes(1, 2)
        screws[:, 3:, -1] = np.eye(3)
        levers = np.empty((*stance.markers.shape, 6))
        levers[..., :3] = _crossing(-stance.markers * weights[..., None])
        levers[..., 3:] = weights[..., None, None] * np.eye(3)
        moved = (
            levers.reshape(len(poses), -1, 6) @ screws.reshape(len(poses), 6, -1)[..., self.free]
        )
        moved *= self._moves
        return moved


def _pulls(poses: Array, targets: Targets) -> list[tuple[Array, Array]]:
    """How far the angles are from their habits, ranges and anchors, with the stiffness of each."""
    excess = poses - np.clip(poses, _LOWEST, _HIGHEST)
    pulls = [(poses, _HABITS**-2), (excess, (excess != 0) / BEYOND**2)]
    if targets.anchors is not None:
        pulls.append((poses - targets.anchors, np.isfinite(_HABITS) / targets.hold**2))
    return pulls


def _softness(stance: Stance, targets: Targets) -> Array:
    misses = stance.markers - targets.places
    return np.sqrt(1 + targets.trust * dot(misses, misses) / (OUTLYING * targets.deviation) ** 2)


def costs(poses: Array, stance: Stance, targets: Targets) -> Array:
    """Of each frame, in squared deviations."""
    own = sum((stiffness * off**2).sum(axis=(1, 2)) for off, stiffness in _pulls(poses, targets))
    own += ((_KINKS @ poses) ** 2).sum(axis=(1, 2))
    return own + 2 * OUTLYING**2 * (_softness(stance, targets) - 1).sum(axis=1)


@dataclass(frozen=True, eq=False)
class Linearised:
    weights: Array  # (frames, markers)
    misses: Array  # (frames, markers * 3), weighted
    jacobian: Array  # (frames, markers * 3, free), weighted
    hessian: Array  # (frames, free, free)
    gradient: Array  # (frames, free)

    def scaled(self, factors: Array) -> "Linearised":
        """With each frame's residuals multiplied."""
        once, twice = factors[:, None], factors[:, None] ** 2
        return Linearised(
            once * self.weights,
            once * self.misses,
            once[..., None] * self.jacobian,
            twice[..., None] * self.hessian,
            twice * self.gradient,
        )


def linearised(
    model: Model, poses: Array, stance: Stance, targets: Targets, damping: Array | float
) -> Linearised:
    weights = np.sqrt(targets.trust / _softness(stance, targets)) / targets.deviation
    misses = ((stance.markers - targets.places) * weights[..., None]).reshape(len(poses), -1)
    jacobian = model.jacobian(poses, stance, weights)
    stiffness, pull = np.zeros_like(poses), _EVENNESS @ poses
    for off, own in _pulls(poses, targets):
        stiffness += own
        pull += own * off
    hessian, each = jacobian.swapaxes(1, 2) @ jacobian, np.arange(len(model.free))
    hessian += model.evenness
    hessian[:, each, each] += stiffness.reshape(len(poses), -1)[:, model.free] + damping
    gradient = (misses[:, None] @ jacobian)[:, 0] + pull.reshape(len(poses), -1)[:, model.free]
    return Linearised(weights, misses, jacobian, hessian, gradient)


def stepped(model: Model, poses: Array, steps: Array) -> Array:
    moved = poses.reshape(len(poses), -1).copy()
    moved[:, model.free] += steps
    return moved.reshape(poses.shape)


def refined(model: Model, poses: Array, targets: Targets, rounds: int) -> tuple[Array, Array]:
    """The poses after at most so many rounds, and their costs."""
    parts = [
        _refined(model, poses[at : at + AT_ONCE], targets.only(slice(at, at + AT_ONCE)), rounds)
        for at in range(0, len(poses), AT_ONCE)
    ]
    return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])


def _refined(model: Model, poses: Array, targets: Targets, rounds: int) -> tuple[Array, Array]:
    poses, stance = poses.copy(), model.stance(poses)
    cost, active = costs(poses, stance, targets), np.arange(len(poses))
    damping = 1 + cost / 30  # far from the answer, a full step overshoots
    for _ in range(rounds):
        own = targets.only(active)
        system = linearised(model, poses[active], stance, own, damping[active, None])
        steps = -np.linalg.solve(system.hessian, system.gradient[..., None])[..., 0]
        trial = stepped(model, poses[active], steps)
        moved = model.stance(trial)
        gain = cost[active] - costs(trial, moved, own)
        better = gain > 0
        poses[active[better]] = trial[better]
        cost[active[better]] -= gain[better]
        damping[active] = np.maximum(damping[active] * np.where(better, 0.3, 10), 0.1)
        for new, old in zip(vars(moved).values(), vars(stance).values(), strict=True):
            new[~better] = old[~better]
        going = np.abs(gain) > SETTLED
        if not going.any():
            break
        active, stance = active[going], moved.only(going)
    return poses, cost
