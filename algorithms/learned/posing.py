"""The way back from the encoding: turning a rig's bones so that its joints reach given points."""

from dataclasses import replace

import numpy as np

from ..body.anatomy import SAMPLES, Anatomy
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, dot, length, unit
from .encoding import ARMS, CHUNK, HEAD, LEGS, NECK, PELVIS, world_points

SHORTEST = 0.02  # sizes; a shorter bone has no direction to speak of
STRAIGHT = 0.25  # the sine of the bend below which a limb hardly shows its plane


def shifted(motion: Motion, anatomy: Anatomy, shifts: Array) -> Motion:
    """The motion with its points moved by `shifts` (frames, 17, 3), as near as its bones allow.

    Bones are turned from where they are, so hands, fingers and fine detail stay as they were.
    """
    size = max(CHUNK // len(motion.skeleton), 1)
    spans = ((first, first + size) for first in range(0, len(motion), size))
    hinges = _hinges(motion.thinned(SAMPLES), anatomy)
    return concatenate([_shifted(motion.cut(a, b), anatomy, shifts[a:b], hinges) for a, b in spans])


def _hinges(motion: Motion, anatomy: Anatomy) -> list[Array]:
    """The axis about which each knee and elbow mostly bends, in the space of the bone above."""
    poses, inverses = forward(motion), rotations.inverse(world_rotations(motion))
    return [
        unit(rotations.rotate(inverses[:, limb.upper], _bend(limb.points(poses))).mean(axis=0))
        for limb in anatomy.legs + anatomy.arms
    ]


def _bend(joints: Array) -> Array:
    return np.cross(unit(joints[:, 1] - joints[:, 0]), unit(joints[:, 2] - joints[:, 1]))


def _shifted(motion: Motion, anatomy: Anatomy, shifts: Array, hinges: list[Array]) -> Motion:
    if not shifts.any():
        return motion
    puppet, skeleton = Puppet(motion, anatomy), motion.skeleton
    points, goals = puppet.points, puppet.points + shifts
    hips, chest = anatomy.hips, anatomy.chest
    puppet.turn(hips, _squared_up(points, goals, LEGS))
    puppet.shift(hips, goals[:, PELVIS] - points[:, PELVIS])
    if chest is not None and chest != hips:
        puppet.turn(chest, _squared_up(points, goals, ARMS))
    trunk = {*skeleton.chain(chest or hips), *skeleton.chain(hips)}
    shoulders = [skeleton.chain(arm.upper) for arm in anatomy.arms]
    if anatomy.head is not None:
        shared = trunk.union(*shoulders)
        for neck in [bone for bone in skeleton.chain(anatomy.head) if bone not in shared][:1]:
            puppet.aim(neck, HEAD, goals)
    for limb, own, hinge in zip(anatomy.legs + anatomy.arms, LEGS + ARMS, hinges, strict=True):
        collar = skeleton.parents[limb.upper]
        if own in ARMS and collar not in trunk and sum(collar in each for each in shoulders) == 1:
            puppet.aim(collar, own[0], goals)
        puppet.aim(limb.upper, own[1], goals)
        puppet.roll(limb.upper, own, hinge, goals)
        for bone, point in zip((limb.lower, limb.end), own[2:], strict=False):
            if bone is not None:
                puppet.aim(bone, point, goals)
    still = ~shifts.any(axis=(1, 2))
    puppet.quats[still], puppet.places[still] = motion.rotations[still], motion.translations[still]
    return replace(motion, rotations=puppet.quats, translations=puppet.places)


def _squared_up(points: Array, goals: Array, limbs: tuple[tuple[int, ...], ...]) -> Array:
    """The turn of the trunk's line, with the twist of the line across the tops of two limbs."""
    return rotations.from_matrix(frame(goals, limbs) @ frame(points, limbs).swapaxes(-1, -2))


def frame(points: Array, limbs: tuple[tuple[int, ...], ...]) -> Array:
    """(..., 3, 3), whose columns are the trunk's left, back and up at the hips or shoulders."""
    up = unit(points[..., NECK, :] - points[..., PELVIS, :])
    back = unit(np.cross(up, points[..., limbs[0][0], :] - points[..., limbs[1][0], :]))
    return np.stack([np.cross(back, up), back, up], axis=-1)


class Puppet:
    """Keeps the world's poses and the bones' channels in step."""

    def __init__(self, motion: Motion, anatomy: Anatomy) -> None:
        self.skeleton, self.size, poses = motion.skeleton, anatomy.size, forward(motion)
        self.points, self.heads, self.axes = world_points(poses, anatomy), poses.heads, poses.axes
        self.world = world_rotations(motion)
        self.quats, self.places = np.array(motion.rotations), np.array(motion.translations)
        chest = anatomy.chest or anatomy.hips
        self.carriers = {PELVIS: anatomy.hips, NECK: chest, HEAD: anatomy.head or chest}
        for limb, own in zip(anatomy.legs + anatomy.arms, LEGS + ARMS, strict=True):
            bones = limb.upper, limb.lower, limb.end or limb.lower, limb.end or limb.lower
            self.carriers |= dict(zip(own, bones, strict=False))

    def turn(self, bone: int, turn: Array) -> None:
        """About the bone's head, by rotations (frames, 4) in the world."""
        world = self.world[:, bone]
        local = rotations.multiply(rotations.inverse(world), rotations.multiply(turn, world))
        local = rotations.nearest(local, rotations.IDENTITY)
        self.quats[:, bone] = rotations.multiply(self.quats[:, bone], local)
        bones, points = self._carried(bone)
        pivot, rows = self.heads[:, [bone]], rotations.to_matrix(turn).swapaxes(1, 2)
        self.world[:, bones] = rotations.multiply(turn[:, None], self.world[:, bones])
        self.heads[:, bones] = pivot + (self.heads[:, bones] - pivot) @ rows
        self.points[:, points] = pivot + (self.points[:, points] - pivot) @ rows

    def shift(self, bone: int, shift: Array) -> None:
        rest = rotations.to_matrix(self.skeleton.rest_rotations[bone])
        space = self.axes[:, self.skeleton.parents[bone]] @ rest
        self.places[:, bone] += np.linalg.solve(space, shift[..., None])[..., 0]
        bones, points = self._carried(bone)
        self.heads[:, bones] += shift[:, None]
        self.points[:, points] += shift[:, None]

    def aim(self, bone: int, point: int, goals: Array) -> None:
        now, wanted = (each[:, point] - self.heads[:, bone] for each in (self.points, goals))
        if length(now).min() > SHORTEST * self.size:
            self.turn(bone, rotations.between(now, wanted))

    def roll(self, bone: int, own: tuple[int, ...], hinge: Array, goals: Array) -> None:
        """About its length, so that the joint below can go on bending about its own axis."""
        axis = unit(self.points[:, own[1]] - self.points[:, own[0]])
        usual = STRAIGHT * rotations.rotate(self.world[:, bone], hinge)
        now, wanted = (_bend(each[:, own]) + usual for each in (self.points, goals))
        sine, cosine = dot(np.cross(now, wanted), axis), dot(now, wanted)
        self.turn(bone, rotations.about(axis, np.arctan2(sine, np.abs(cosine) + STRAIGHT**2)))

    def _carried(self, bone: int) -> tuple[list[int], list[int]]:
        bones = self.skeleton.subtree(bone)
        return bones, [point for point, by in self.carriers.items() if by in bones]
