"""Yes-or-no geometric relations, after Müller, Röder and Clausen (2005).

A group's answers in one pose are the bits of its *word*. The thresholds are ours.
"""

import numpy as np

from ..numerics.arrays import Array, length
from .puppet import RATE
from .regions import Group

WORDS = 256
SLACK = 0.04  # limb lengths by which a threshold must be passed before the answer changes
SPEED_SLACK = 0.2  # the same for speeds, in limb lengths a second

Relation = tuple[Array, float]  # by how much it holds, and its slack


def words(vectors: Array) -> Array:
    """(samples, groups) bytes, from a puppet's vectors."""
    result = np.zeros(vectors.shape[:2], np.uint8)
    for group in Group:
        for bit, relation in enumerate(relations(vectors, group).values()):
            result[:, group] |= holds(*relation).astype(np.uint8) << bit
    return result


def holds(excess: Array, slack: float) -> Array:
    """Whether it is above zero, with hysteresis: within the slack the last answer stands."""
    decided = np.where(np.abs(excess) > slack, np.arange(len(excess)), 0)
    return excess[np.maximum.accumulate(decided)] > 0


def relations(vectors: Array, group: Group) -> dict[str, Relation]:
    first, second = vectors[:, group].swapaxes(0, 1)
    if group is Group.TRUNK:
        return {
            "bent forward": (first[:, 0] - 0.4, SLACK),
            "lying": (0.5 - first[:, 2], SLACK),
            "leaning left": (first[:, 1] - 0.25, SLACK),
            "leaning right": (-first[:, 1] - 0.25, SLACK),
            "twisted left": (second[:, 1] - 0.35, SLACK),
            "twisted right": (-second[:, 1] - 0.35, SLACK),
        }
    if group is Group.HIPS:
        return {
            "rising": (first[:, 2] - 0.5, SPEED_SLACK),
            "falling": (-first[:, 2] - 0.5, SPEED_SLACK),
            "travelling": (length(first[:, :2]) - 0.5, SPEED_SLACK),
        }
    ahead, left, up = second.T
    outward = left if group in (Group.LEFT_ARM, Group.LEFT_LEG) else -left
    speed = length(np.gradient(second, axis=0)) * RATE if len(second) > 1 else np.zeros(1)
    if group in (Group.LEFT_ARM, Group.RIGHT_ARM):
        return {
            "hand in front": (ahead - 0.4, SLACK),
            "hand above the waist": (up + 0.55, SLACK),
            "hand above the shoulder": (up - 0.1, SLACK),
            "hand out to the side": (outward - 0.55, SLACK),
            "elbow bent": (0.75 - length(second), SLACK),
            "hand fast": (speed - 1.6, 2 * SPEED_SLACK),
        }
    return {
        "foot in front": (ahead - 0.15, SLACK),
        "foot behind": (-ahead - 0.25, SLACK),
        "foot raised": (up + 0.7, SLACK),
        "foot out to the side": (outward - 0.35, SLACK),
        "knee bent": (0.87 - length(second), SLACK / 2),
        "foot fast": (speed - 1.6, 2 * SPEED_SLACK),
    }
