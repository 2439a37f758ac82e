"""The hips and the chest, and the measures that are taken from the hips."""

import numpy as np

from ..motion.kinematics import Poses
from ..motion.model import OBJECT, Skeleton
from ..numerics.arrays import Array, dot, length, unit
from .limbs import Limb, bone_lengths, longest_chains
from .stance import across
from .survey import Survey, misfit

LOOSE = 0.6  # limbs from their tops, beyond which what they hang from is a root and no trunk
LONGEST_HAND = 0.6  # limbs from the wrist or the ankle, beyond which a joint is a prop's


def centre(poses: Poses, limbs: tuple[Limb, ...]) -> Array:
    """(frames, 3): halfway between the hip joints, or the shoulders."""
    return poses.heads[:, [limb.upper for limb in limbs]].mean(axis=1)


def span(poses: Poses, limb: Limb) -> float:
    """The usual length of a limb's two main bones together."""
    return float(np.median(length(np.diff(limb.points(poses)[:, :3], axis=1)).sum(axis=1)))


def common_parent(skeleton: Skeleton, limbs: tuple[Limb, ...]) -> int:
    return max(set.intersection(*(set(skeleton.chain(limb.upper)) for limb in limbs)))


def _distances(poses: Poses, limbs: tuple[Limb, ...]) -> Array:
    """(bones,): from between the tops of the limbs, in their length."""
    away = np.median(length(poses.heads - centre(poses, limbs)[:, None]), axis=0)
    return away / (span(poses, limbs[0]) or 1.0)


def find_hips(survey: Survey, legs: tuple[Limb, ...], arms: tuple[Limb, ...]) -> int:
    poses, skeleton = survey.poses, survey.poses.skeleton
    if not legs:
        return _top_of_body(poses, arms)
    distances, fork = _distances(poses, legs), common_parent(skeleton, legs)
    if fork == OBJECT or distances[fork] > LOOSE:
        # The legs hang from a root, beside the spine.
        is_free = ~survey.under[[limb.upper for limb in legs + arms]].any(axis=0)
        sizes = survey.under.sum(axis=1)
        scores = np.log(sizes) + 3 * (survey.words == "hips") - 3 * (survey.sides != 0)
        scores = np.where(is_free, scores, -np.inf)[: survey.bones] - misfit(distances, 0.1)
        hips = 1 + int(scores[1:].argmax())
        return hips if distances[hips] < LOOSE else fork or hips
    hips = common_parent(skeleton, legs + arms)
    if hips == OBJECT or distances[hips] > 2 * LOOSE:
        return fork
    # A 3ds Max Biped hangs its legs from the first spine bone, a little above the pelvis.
    parent = skeleton.parents[hips]
    is_named = survey.words[parent] == "hips" and survey.words[hips] == "spine"
    is_nearer = survey.words[hips] != "hips" and distances[parent] < 0.7 * distances[hips] - 0.01
    return parent if parent and (is_named or (is_nearer and _is_rigid(poses, hips))) else hips


def _top_of_body(poses: Poses, arms: tuple[Limb, ...]) -> int:
    """A root bone on the ground is no part of the body: the bone below it slides, or is far."""
    chains, reach = longest_chains(poses)
    chain, lengths, children = chains[OBJECT][1:], bone_lengths(poses), poses.skeleton.children()
    while len(chain) > 2 and len(children[chain[0]]) == 1:
        is_chest = bool(arms) and common_parent(poses.skeleton, arms) == chain[1]
        is_far = lengths[chain[1]] > 1.5 * reach[chain[1]]
        if _is_rigid(poses, chain[1]) and not is_chest and not is_far:
            break
        chain = chain[1:]
    return chain[0]


def _is_rigid(poses: Poses, bone: int) -> bool:
    """Whether its head keeps its place on the parent."""
    parent = poses.skeleton.parents[bone]
    away = poses.heads[:, bone] - poses.heads[:, parent]
    offsets = np.einsum("fji,fj->fi", poses.axes[:, parent], away)
    return bool(length(offsets.std(axis=0)) <= 1e-3 * length(offsets).mean())


def find_chest(survey: Survey, hips: int, arms: tuple[Limb, ...], head: int | None) -> int | None:
    """What the arms hang from; or would, if that is a root, or the neck as in a Biped."""
    if not arms:
        return None
    skeleton = survey.poses.skeleton
    chest = common_parent(skeleton, arms)
    if survey.under[hips, chest]:
        is_neck = survey.words[chest] == "neck" and survey.words[skeleton.parents[chest]] == "spine"
        return skeleton.parents[chest] if is_neck else chest
    spine = [bone for bone in skeleton.chain(head or hips) if survey.under[hips, bone]] or [hips]
    shoulders = centre(survey.poses, arms)
    up = unit(shoulders - survey.points[:, hips])
    heights = np.median(dot(survey.points[:, spine] - shoulders[:, None], up[:, None]), axis=0)
    below = np.flatnonzero(heights < -0.1 * span(survey.poses, arms[0]))
    return spine[below.max(initial=0)]


def body_bones(poses: Poses, hips: int, limbs: tuple[Limb, ...], head: int | None) -> list[int]:
    """Those of the body itself, parents first: without a root, hair, clothes and long props."""
    skeleton = poses.skeleton
    if len(limbs) < 4:
        return sorted(
            {b for top in (hips, *(e.upper for e in limbs)) for b in skeleton.subtree(top)}
        )
    bones = {
        bone for end in (head or hips, *(e.lower for e in limbs)) for bone in skeleton.chain(end)
    }
    children = skeleton.children()
    bones.update(b for b in (children[head] if head else ()) if not children[b])  # eyes, or its top
    for limb in limbs:
        end = limb.end or limb.lower
        under = np.array(skeleton.subtree(end))
        away = np.median(length(poses.heads[:, under] - poses.heads[:, end, None]), axis=0)
        for bone in under[away <= LONGEST_HAND * span(poses, limb)].tolist():
            bones.update(skeleton.chain(bone))
    return sorted(bones - set(skeleton.chain(hips)[:-1]))


def body_size(poses: Poses, hips: int, bones: list[int]) -> float:
    """The longest way along these bones from the hips."""
    lengths, heads = bone_lengths(poses), poses.heads
    reach: dict[int, float] = {}
    for bone in bones:
        if (parent := poses.skeleton.parents[bone]) in reach:
            reach[bone] = reach[parent] + lengths[bone]
        else:
            reach[bone] = float(np.median(length(heads[:, bone] - heads[:, hips])))
    own = np.median(length(poses.tail(hips) - heads[:, hips]))
    return float(max(reach.values()) or own or 1.0)


def hips_forward(poses: Poses, hips: int, legs: tuple[Limb, ...], up: Array) -> Array:
    axes = unit(poses.axes[:, hips].swapaxes(1, 2))
    if legs:
        ahead = np.cross(across(poses, legs), up)
        return unit(np.einsum("fij,fj->i", axes, ahead))
    return np.eye(3)[np.abs(axes @ up).mean(axis=0).argmin()]
