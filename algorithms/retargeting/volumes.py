"""A body's parts as convex volumes, fitted to its mesh or guessed from its bones."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..body.anatomy import Anatomy
from ..body.limbs import Limb
from ..body.trunk import centre
from ..feet.soles import Skin
from ..motion.kinematics import Poses
from ..numerics.arrays import Array, length, unit

FACES = 128  # of a volume; around a ball, its corners then stand out by 3% of the radius
PROBES = 48  # vertices of each of a limb's three parts that are kept out of the volumes
OVERLAP = 0.5  # of its half width, by which a slice of the torso reaches into the next
# Of a slim adult, so that no capture of one is taken to pass through itself. In legs:
ARM_RADII = (0.04, 0.035, 0.025, 0.015)  # at the shoulder, elbow, wrist and knuckles
LEG_RADII = (0.07, 0.05, 0.035, 0.03)
HEAD_RADIUS = 0.09
HAND = 0.35  # of the forearm's length
TORSO = (0.65, 0.45)  # its width and depth, in the distance between the shoulders


def _lattice(count: int) -> Array:
    turns, rises = np.pi * (3 - np.sqrt(5)) * np.arange(count), np.linspace(-1, 1, count)
    ring = np.sqrt(1 - rises**2)
    return np.c_[ring * np.cos(turns), ring * np.sin(turns), rises]


@dataclass(frozen=True, eq=False)
class Volume:
    """The planes that enclose some points, in the space of the bone that carries them."""

    bone: int
    normals: Array  # (faces, 3), scaled so that heights over a plane are the world's
    offsets: Array  # (faces,)
    centre: Array
    radius: float  # in the world

    @classmethod
    def around(cls, points: Array, bone: int, pose: Poses) -> Volume:
        axes, away = pose.axes[0, bone], points - pose.heads[0, bone]
        middle = (away.min(axis=0) + away.max(axis=0)) / 2
        # The bone's axes are among the normals, as a box's sides mostly lie along them.
        own = unit(axes.T)
        ways = np.vstack([_lattice(FACES - 6) @ own, own, -own])
        radius = float(length(away - middle).max())
        centre = np.linalg.pinv(axes) @ middle
        return cls(bone, ways @ axes, (away @ ways.T).max(axis=0), centre, 1.1 * radius)

    def depths(self, points: Array, poses: Poses) -> tuple[Array, Array]:
        """How deep `points` (frames, count, 3) lie inside, and the shortest ways out."""
        axes, heads = poses.axes[:, self.bone], poses.heads[:, self.bone]
        depths, ways = np.full(points.shape[:2], -np.inf), np.zeros_like(points)
        near = np.nonzero(length(points - (heads + axes @ self.centre)[:, None]) < self.radius)
        inverse = np.linalg.inv(axes)[near[0]]
        local = np.einsum("nij,nj->ni", inverse, points[near] - heads[near[0]])
        heights = local.astype(np.float32) @ self.normals.T.astype(np.float32)
        heights -= self.offsets.astype(np.float32)
        faces = heights.argmax(axis=1)
        depths[near] = -heights[np.arange(len(faces)), faces]
        ways[near] = unit(np.einsum("ni,nij->nj", self.normals[faces], inverse))
        return depths, ways


@dataclass(frozen=True, eq=False)
class Flesh:
    """Points on a body's surface, sorted by its main bones."""

    anatomy: Anatomy
    skin: Skin
    pose: Poses  # one frame, in which the skin has its own shape
    points: Array  # (vertices, 3), in that pose
    owners: Array  # (vertices,): a bone of the trunk or of a limb, or -1 for hair and clothes

    @classmethod
    def of(cls, anatomy: Anatomy, skin: Skin, pose: Poses) -> Flesh:
        skeleton = anatomy.skeleton
        main = {*trunk_bones(anatomy)}
        main.update(bone for limb in (*anatomy.arms, *anatomy.legs) for bone in limb_bones(limb))
        owners = np.full(len(skeleton), -1)
        for bone in {*anatomy.body, *main}:
            owners[bone] = next((b for b in reversed(skeleton.chain(bone)) if b in main), -1)
        return cls(anatomy, skin, pose, skin.points(pose)[0], owners[skin.bones[:, 0]])

    def volumes(self, bones: list[int]) -> list[Volume]:
        parts = {bone: self.points[self.owners == bone] for bone in bones}
        return [Volume.around(own, bone, self.pose) for bone, own in parts.items() if len(own) > 3]

    def trunk(self) -> list[Volume]:
        """The torso's slices overlap, or the shortest way out of one would lead into the next."""
        anatomy = self.anatomy
        head = [anatomy.head] if anatomy.head else []
        bones = [bone for bone in trunk_bones(anatomy) if bone not in head]
        torso, found = self.points[np.isin(self.owners, bones)], self.volumes(head)
        along = unit(centre(self.pose, anatomy.arms) - centre(self.pose, anatomy.legs))[0]
        for bone in bones:
            if len(own := self.points[self.owners == bone]) > 3:
                away = own - own.mean(axis=0)
                margin = OVERLAP * length(away - np.outer(away @ along, along)).mean()
                low, high = np.percentile(own @ along, (10, 90))
                beside = torso[np.abs(torso @ along - (low + high) / 2) < (high - low) / 2 + margin]
                found.append(Volume.around(np.vstack([own, beside]), bone, self.pose))
        return found

    def probes(self, limb: Limb) -> tuple[Skin, Array]:
        """Well spread vertices, and which of the limb's three parts each is on.

        The half of the upper bone that grows out of the body has none.
        """
        top, middle = limb.points(self.pose)[0, :2]
        is_free = (self.points - (top + middle) / 2) @ (middle - top) > 0
        chosen, parts = [], []
        for part, bone in enumerate(limb_bones(limb)):
            own = np.flatnonzero((self.owners == bone) & (is_free | (part > 0)))
            picked = own[_spread(self.points[own], PROBES)]
            chosen += picked.tolist()
            parts += [part] * len(picked)
        return self.skin.only(np.array(chosen, int)), np.array(parts, int)


def trunk_bones(anatomy: Anatomy) -> list[int]:
    chain = anatomy.skeleton.chain(anatomy.head or anatomy.chest or anatomy.hips)
    return [anatomy.hips, *(bone for bone in chain if bone > anatomy.hips)]


def limb_bones(limb: Limb) -> list[int]:
    return [limb.upper, limb.lower, *([limb.end] if limb.end else [])]


def _spread(points: Array, count: int) -> Array:
    """Farthest point sampling."""
    picked: list[int] = []
    if len(points):
        gaps = length(points - points.mean(axis=0))
        while len(picked) < count and gaps.max() > 0:
            picked.append(int(gaps.argmax()))
            own = length(points - points[picked[-1]])
            gaps = np.minimum(gaps, own) if len(picked) > 1 else own
    return np.array(picked, int)


def guessed_skin(anatomy: Anatomy, pose: Poses) -> Skin:
    """Balls strung along the bones of one frame. The torso is as broad as its shoulders suggest."""
    heads, ball = pose.heads[0], _lattice(40)
    leg = length(np.diff(anatomy.legs[0].points(pose)[0, :3], axis=0)).sum()
    parts: list[tuple[int, Array]] = []

    def string(bone: int, start: Array, end: Array, first: Array, last: Array) -> None:
        parts.append((bone, np.linspace(start + first, end + last, 5).reshape(-1, 3)))

    for limbs, radii in ((anatomy.arms, ARM_RADII), (anatomy.legs, LEG_RADII)):
        for limb in limbs:
            joints = limb.points(pose)[0]
            if limbs is anatomy.arms:  # rigs end their hand bones anywhere
                reach = HAND * length(joints[2] - joints[1])
                joints[3] = joints[2] + reach * unit(joints[3] - joints[2])
            for at, bone in enumerate(limb_bones(limb)):
                first, last = (leg * radius * ball for radius in radii[at : at + 2])
                string(bone, joints[at], joints[at + 1], first, last)

    shoulders, hips = (heads[[a.upper, b.upper]] for a, b in (anatomy.arms, anatomy.legs))
    breadth, up = length(shoulders[0] - shoulders[1]), unit((shoulders - hips).sum(axis=0))
    top = shoulders.mean(axis=0)
    spine = [b for b in trunk_bones(anatomy) if b <= (anatomy.chest or anatomy.hips)]
    stops = [hips.mean(axis=0), *heads[spine[1:]], top]
    stops = [stop - up * max((stop - top) @ up, 0) for stop in stops]
    sides = np.linspace(hips[0] - hips[1], shoulders[0] - shoulders[1], len(spine))
    for bone, (start, end), side in zip(spine, pairwise(stops), unit(sides), strict=True):
        depth = min(TORSO[1] * breadth, 2 * HEAD_RADIUS * leg)
        shape = np.array([TORSO[0] * breadth * side, depth * np.cross(up, side), depth / 2 * up])
        string(bone, start, end, ball @ shape / 2, ball @ shape / 2)
    if anatomy.head:
        parts.append((anatomy.head, heads[anatomy.head] + HEAD_RADIUS * leg * (ball + up / 2)))
    owners = np.concatenate([np.full(len(points), bone) for bone, points in parts])
    points = np.vstack([points for _, points in parts])
    return Skin.bound(pose, points, np.eye(len(heads))[owners])
