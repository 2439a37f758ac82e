"""A skeleton in short chains, each with the points that it moves: the unscented filter's model."""

from dataclasses import dataclass

import numpy as np

from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length, unit

LONGEST_CHAIN = 3  # bones that are solved together
TWIST = 0.3  # radians by which a bone usually twists away from the first guess


@dataclass(frozen=True, eq=False)
class Points:
    """Points that ride on bones. A joint is its bone with an offset of zero."""

    bones: Array  # (points,)
    offsets: Array  # (points, 3), in the bone's own space
    positions: Array  # (frames, points, 3), in the world; NaN in gaps
    deviations: Array  # of their noise, in world units; broadcasts to (frames, points)


@dataclass(frozen=True, eq=False)
class Chain:
    """Free bones that hang one from another. Fixed bones between them are folded into the links."""

    bones: list[int]
    quats: Array  # (frames, bones, 4), the first guess
    places: Array  # (frames, 3), the first guess of a travelling top bone's head; else (frames, 0)
    link_axes: Array  # (frames, bones, 3, 3), each bone before its turn, in the one above it
    link_heads: Array  # (frames, bones, 3); the top bone's link is to the world
    twist_axes: Array  # (bones, 3); zero where the twist is free
    owners: Array  # (points,), indices into `bones`
    offsets: Array  # (frames, points, 3), in the owner's space
    seen: Array  # (frames, points, 3)
    deviations: Array  # (frames, points)
    reach: float  # world units that count as one radian

    def pose(self, at: Array, quats: Array, places: Array) -> list[tuple[Array, Array]]:
        """Each bone's world axes and head, for several poses (count, poses, ...) a frame."""
        turns = rotations.to_matrix(quats)
        links, heads = self.link_axes[at, None], self.link_heads[at, None]
        frames = [(links[:, :, 0] @ turns[:, :, 0], places if places.size else heads[:, :, 0])]
        for bone in range(1, len(self.bones)):
            axes, head = frames[-1]
            head = head + np.einsum("...ij,...j->...i", axes, heads[:, :, bone])
            frames.append((axes @ links[:, :, bone] @ turns[:, :, bone], head))
        return frames

    def misses(self, at: Array, quats: Array, places: Array) -> Array:
        """How far each pose is from what was seen, in deviations. A gap counts as no miss."""
        frames, offsets = self.pose(at, quats, places), self.offsets[at, None]
        points = [
            frames[owner][1] + np.einsum("...ij,...j->...i", frames[owner][0], offsets[:, :, point])
            for point, owner in enumerate(self.owners)
        ]
        misses = (np.stack(points, axis=2) - self.seen[at, None]) / self.deviations[
            at, None, :, None
        ]
        away = rotations.multiply(rotations.inverse(self.quats[at, None]), quats)
        twists = np.einsum("csbi,bi->csb", away[..., 1:], self.twist_axes) * (2 / TWIST)
        misses = np.where(np.isnan(misses), 0, misses).reshape(*quats.shape[:2], -1)
        return np.concatenate([misses, twists], axis=2)

    def first_places(self, at: Array) -> Array:
        """Where a travelling chain starts its search: among its points, if any is seen."""
        if not self.places.size:
            return self.places[at]
        known = np.flatnonzero(~np.isnan(self.seen[..., 0]).all(axis=1))
        nearest = known[np.minimum(np.searchsorted(known, at), len(known) - 1)]
        return np.nanmean(self.seen[nearest], axis=1)

    def translation_to(self, places: Array) -> Array:
        """The change of the top bone's translation that puts its head at `places`."""
        return _apply(_inverse(self.link_axes[:, 0]), places - self.places)


class Rigging:
    """Hands out the chains, parents first, each hung from the solved pose of the one above."""

    def __init__(self, start: Motion, points: Points, free: Array, traveller: int | None) -> None:
        self.start, self.points, self.traveller = start, points, traveller
        poses = forward(start)
        self.heads = poses.heads
        self.axes = poses.axes / np.where(start.scales == 0, 1, start.scales)[:, :, None]
        self.riders = poses.heads[:, points.bones] + _apply(
            poses.axes[:, points.bones], points.offsets
        )
        self.solved: dict[int, tuple[Array, Array]] = {}
        self.free = np.flatnonzero(free).tolist()
        nearest = {-1: -1}  # each bone's nearest free ancestor, or itself
        for bone, parent in enumerate(start.skeleton.parents):
            nearest[bone] = bone if free[bone] else nearest[parent]
        self.above = [nearest[parent] for parent in start.skeleton.parents]
        # A joint does not move when its own bone turns, so it tells about the bone above.
        owners = [
            nearest[bone] if offset.any() or bone == traveller else self.above[bone]
            for bone, offset in zip(points.bones.tolist(), points.offsets, strict=True)
        ]
        self.owners = np.where(np.isfinite(points.positions).all(axis=2).any(axis=0), owners, -1)

    def groups(self) -> list[list[int]]:
        """Runs of free bones without a fork. The traveller starts one."""
        groups: dict[int, list[int]] = {}  # by their last bone
        forks = np.bincount([self.above[bone] + 1 for bone in self.free], minlength=1) > 1
        for bone in self.free:
            above = self.above[bone]
            joins = above >= 0 and bone != self.traveller and not forks[above + 1]
            run = groups.pop(above) if joins and len(groups[above]) < LONGEST_CHAIN else []
            groups[bone] = [*run, bone]
        return sorted(groups.values())

    def chain(self, bones: list[int]) -> Chain:
        quats = self.start.rotations[:, bones]
        axes = self.axes[:, bones] @ rotations.to_matrix(rotations.inverse(quats))
        heads = self.heads[:, bones]
        for index, bone in enumerate(bones):
            if (above := self.above[bone]) >= 0:
                undo = _inverse(self.axes[:, above])
                axes[:, index] = undo @ axes[:, index]
                heads[:, index] = _apply(undo, heads[:, index] - self.heads[:, above])
        if (above := self.above[bones[0]]) >= 0:
            parent_axes, parent_head = self.solved[above]
            axes[:, 0] = parent_axes @ axes[:, 0]
            heads[:, 0] = parent_head + _apply(parent_axes, heads[:, 0])

        own = np.flatnonzero(np.isin(self.owners, bones))
        owners = self.owners[own]
        arms = self.riders[:, own] - self.heads[:, owners]
        seen = self.points.positions[:, own]
        deviations = np.broadcast_to(self.points.deviations, self.riders.shape[:2])[:, own]
        twists = [self.above[bone] >= 0 and bone != self.traveller for bone in bones]
        return Chain(
            bones,
            quats,
            places=heads[:, 0, : 3 if bones[0] == self.traveller else 0],
            link_axes=axes,
            link_heads=heads,
            twist_axes=unit(self.start.skeleton.tips[bones]) * np.array(twists)[:, None],
            owners=np.searchsorted(bones, owners),
            offsets=_apply(_inverse(self.axes[:, owners]), arms),
            seen=np.where(np.isfinite(seen).all(axis=2, keepdims=True), seen, np.nan),
            deviations=deviations,
            reach=float(max(length(arms[0]).max(initial=0), 30 * deviations.max(initial=0))),
        )

    def settle(self, chain: Chain, quats: Array, places: Array) -> None:
        """Records a chain's solved pose, for the chains that hang from it."""
        frames = chain.pose(np.arange(len(quats)), quats[:, None], places[:, None])
        for bone, (axes, head) in zip(chain.bones, frames, strict=True):
            self.solved[bone] = axes[:, 0], head[:, 0]


def _apply(matrices: Array, vectors: Array) -> Array:
    return np.einsum("...ij,...j->...i", matrices, vectors)


def _inverse(matrices: Array) -> Array:
    """By cofactors, so that a bone scaled to nothing gives zeros and no error."""
    x, y, z = np.moveaxis(matrices, -1, 0)
    rows = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=-2)
    volumes = np.einsum("...i,...i->...", rows[..., 0, :], x)[..., None, None]
    return rows / np.where(volumes == 0, np.inf, volumes)
