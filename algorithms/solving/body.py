"""The skeleton that is to be solved, and where the markers sit on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.anatomy import Anatomy, find_anatomy
from ..body.joints import find_joints
from ..body.roles import Part
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, length

FEWEST = 3  # markers, which show how a body is turned
ON_JOINT = 1e-3  # sizes within which a marker has no leverage on a bone


@dataclass(frozen=True)
class Place:
    bone: str
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)  # in the bone's own space


@dataclass(frozen=True, eq=False)
class Body:
    pose: Motion  # one frame, which the bones keep that no marker moves
    neutral: Motion  # one frame, to which the others turn where markers leave them free
    anatomy: Anatomy  # in the neutral pose

    @classmethod
    def of(cls, pose: Motion, roles: Mapping[str, str] | None = None) -> "Body":
        """The neutral pose is the rest pose, unless that folds the legs over the trunk."""
        quats = np.array(Motion.at_rest(pose.skeleton).rotations)
        quats[:, 0] = pose.rotations[:, 0]
        rest = replace(pose, rotations=quats)
        anatomy, heads = find_anatomy(rest, roles), forward(rest).heads[0]
        if anatomy.is_biped and anatomy.chest is not None:
            leg = anatomy.legs[0]
            trunk = heads[anatomy.chest] - heads[anatomy.hips]
            if trunk @ (heads[leg.lower] - heads[leg.upper]) <= 0:
                return cls(pose, rest, anatomy)
        return cls(pose, pose, find_anatomy(pose, roles))

    @cached_property
    def helpers(self) -> list[int]:
        """Twist bones, and those that only lead from the hips to a leg."""
        free = find_joints(self.neutral, self.anatomy).free
        return [bone for bone in self.pose.skeleton.subtree(self.anatomy.hips) if not free[bone]]


@dataclass(frozen=True, eq=False)
class Mounts:
    """Markers that ride on a body's hips, or on bones below them."""

    body: Body
    bones: Array  # (markers,)
    offsets: Array  # (markers, 3), in the bone's own space

    def only(self, markers: Array) -> "Mounts":
        return Mounts(self.body, self.bones[markers], self.offsets[markers])

    def carried(self, poses: Poses) -> Array:
        """Where the bones put the markers (frames, markers, 3)."""
        arms = np.einsum("fmij,mj->fmi", poses.axes[:, self.bones], self.offsets)
        return poses.heads[:, self.bones] + arms

    @cached_property
    def owners(self) -> Array:
        """The lowest bone that moves each marker. A joint does not move when its own bone turns."""
        poses, anatomy = forward(self.body.neutral), self.body.anatomy
        owners = []
        for bone, place in zip(self.bones.tolist(), self.carried(poses)[0], strict=True):
            while bone != anatomy.hips:
                if length(place - poses.heads[0, bone]) > ON_JOINT * anatomy.size:
                    break
                bone = anatomy.skeleton.parents[bone]
            owners.append(bone)
        return np.array(owners, int)

    @cached_property
    def free(self) -> list[int]:
        """The bones to solve, parents first. A helper bone needs a marker of its own."""
        anatomy = self.body.anatomy
        chain = anatomy.skeleton.chain
        moving = {bone for owner in set(self.owners.tolist()) for bone in chain(owner)}
        moving -= set(chain(anatomy.hips)[:-1])
        moving -= set(self.body.helpers) - set(self.bones.tolist())
        return sorted(moving)

    @cached_property
    def start(self) -> Motion:
        """One frame: neutral in the bones to solve, and as posed in the others."""
        quats = np.array(self.body.pose.rotations)
        quats[:, self.free] = self.body.neutral.rotations[:, self.free]
        return replace(self.body.pose, rotations=quats)

    @cached_property
    def rigid(self) -> Array:
        """Which pairs (markers, markers) ride on one bone, and so keep their distance."""
        rides = np.zeros((len(self.bones), len(self.body.pose.skeleton)), int)
        for marker, (bone, owner) in enumerate(zip(self.bones, self.owners, strict=True)):
            chain = self.body.pose.skeleton.chain(bone)
            rides[marker, chain[chain.index(owner) :]] = 1
        return (rides @ rides.T > 0) & ~np.eye(len(rides), dtype=bool)

    @cached_property
    def reaches(self) -> Array:
        """How far apart (markers, markers) two can get: the way from one to the other by joints."""
        poses, skeleton = forward(self.start), self.start.skeleton
        places, heads = self.carried(poses)[0], poses.heads[0]
        chains = [skeleton.chain(bone) for bone in self.bones]
        reaches = length(places[:, None] - places)
        for a, b in zip(*np.nonzero(np.triu(~self.rigid, 1)), strict=True):
            shared = len(set(chains[a]) & set(chains[b]))
            joints = heads[chains[a][: shared - 1 : -1] + chains[b][shared:]]
            way = np.vstack([places[a], joints, places[b]])
            reaches[a, b] = reaches[b, a] = length(np.diff(way, axis=0)).sum()
        return reaches

    def check_enough(self) -> None:
        """Raises `UserError` if the markers cannot show how the body is turned."""
        anatomy = self.body.anatomy
        places = self.carried(forward(self.body.neutral))[0]
        together = length(places[:, None] - places) < ON_JOINT * anatomy.size
        count = np.count_nonzero(~np.tril(together, -1).any(axis=1))
        needed = min(FEWEST, len(anatomy.skeleton))
        if count < needed:
            raise UserError(
                f"Too few markers: the body needs {needed} in different places, and has {count}. "
                "Name the empties after bones, or press Attach"
            )
        parts = anatomy.parts()
        marked = {parts[bone] for bone in self.bones}
        if len(marked) == 1 and (part := marked.pop()) != Part.TORSO:
            raise UserError(
                f"Too few markers: all are on the {part.value.lower()}, so the trunk is unknown. "
                "Name more empties after bones, or press Attach"
            )
