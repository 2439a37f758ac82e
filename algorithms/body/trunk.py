"""The hips and the head, and the measures that are taken from the hips."""

import re

import numpy as np

from ..motion.kinematics import Poses
from ..motion.model import Skeleton
from ..numerics.arrays import Array, length, unit
from .limbs import Limb, bone_lengths, longest_chains
from .stance import across

HEAD_NAMES = re.compile(r"(?<!fore)head", re.IGNORECASE)


def common_parent(skeleton: Skeleton, limbs: tuple[Limb, ...]) -> int:
    return max(set.intersection(*(set(skeleton.chain(limb.upper)) for limb in limbs)))


def find_hips(poses: Poses, limbs: tuple[Limb, ...]) -> int:
    if len(limbs) == 4 and (hips := common_parent(poses.skeleton, limbs)):
        return _pelvis(poses, hips)
    chain = longest_chains(poses)[0][0][1:]
    # A root bone on the ground is no part of the body: the bone below it slides about.
    while len(chain) > 2 and len(poses.skeleton.children()[chain[0]]) == 1:
        if _is_rigid(poses, chain[1]) and not (
            limbs and common_parent(poses.skeleton, limbs) == chain[1]
        ):
            break
        chain = chain[1:]
    return chain[0]


def _pelvis(poses: Poses, fork: int) -> int:
    """A 3ds Max Biped hangs its legs from the first spine bone, a little above the pelvis."""
    parent = poses.skeleton.parents[fork]
    is_near = 0.02 < bone_lengths(poses)[fork] / body_size(poses, fork) < 0.2
    return parent if is_near and _is_rigid(poses, fork) else fork


def _is_rigid(poses: Poses, bone: int) -> bool:
    """Whether its head keeps its place on the parent."""
    parent = poses.skeleton.parents[bone]
    away = poses.heads[:, bone] - poses.heads[:, parent]
    offsets = np.einsum("fji,fj->fi", poses.axes[:, parent], away)
    return bool(length(offsets.std(axis=0)) <= 1e-3 * length(offsets).mean())


def find_head(poses: Poses, chest: int | None, limbs: tuple[Limb, ...]) -> int | None:
    if chest is None:
        return None
    chains, reach = longest_chains(poses)
    children = poses.skeleton.children()
    on_limbs = {bone for limb in limbs for bone in poses.skeleton.chain(limb.upper)}
    necks = [child for child in children[chest] if child not in on_limbs]
    if not necks:
        return None
    chain = chains[max(necks, key=lambda neck: reach[neck])]
    # Eyes, jaw and hair fork from the head. Without them it is the last bone that turns.
    forks = [bone for bone in chain if len(children[bone]) > 1]
    turning = [
        bone
        for bone in chain
        if np.ptp(
            np.linalg.pinv(poses.axes[:, poses.skeleton.parents[bone]]) @ poses.axes[:, bone],
            axis=0,
        ).max()
        > 1e-3
    ]
    if not turning:
        return _resting_head(poses, chain[: chain.index(forks[0]) + 1] if forks else chain)
    return forks[0] if forks else turning[-1]


def _resting_head(poses: Poses, chain: list[int]) -> int:
    """Where nothing turns, the head is told from a face, or from a marker on its top."""
    named = [bone for bone in chain if HEAD_NAMES.search(poses.skeleton.names[bone])]
    steps = bone_lengths(poses)[chain[1:]]
    if named or not len(steps):
        return (named or chain)[0]
    is_face = steps[-1] < 0.05 * steps.sum()
    is_top = len(steps) > 1 and steps[-1] > 1.2 * steps[:-1].sum()
    return chain[-2] if is_face or is_top else chain[-1]


def body_size(poses: Poses, hips: int) -> float:
    lengths = bone_lengths(poses)
    reach = {hips: 0.0}
    for bone in poses.skeleton.subtree(hips)[1:]:
        reach[bone] = reach[poses.skeleton.parents[bone]] + lengths[bone]
    own = np.median(length(poses.tail(hips) - poses.heads[:, hips]))
    return float(max(reach.values()) or own or 1.0)


def hips_forward(poses: Poses, hips: int, legs: tuple[Limb, ...], up: Array) -> Array:
    axes = unit(poses.axes[:, hips].swapaxes(1, 2))
    if legs:
        ahead = np.cross(across(poses, legs), up)
        return unit(np.einsum("fij,fj->i", axes, ahead))
    return np.eye(3)[np.abs(axes @ up).mean(axis=0).argmin()]
