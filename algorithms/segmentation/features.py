"""One vector for each moment, such that moments of the same behaviour and phase lie close."""

from itertools import pairwise

import numpy as np

from ..numerics.arrays import Array, dot
from ..numerics.progress import Progress
from . import landmarks
from .descriptors import RATE as DESCRIPTOR_RATE
from .descriptors import Descriptors, local_mean, slope

STEP = 2  # of the descriptors' samples
RATE = DESCRIPTOR_RATE / STEP
DIMENSIONS = 48  # principal components that are kept
CONTEXT = np.array([-15, -8, 0, 8, 15])  # the samples that are stacked: half a second each way
JOINTS = 18  # the largest of the descriptors', which leaves out the fingers
CHUNK, MARGIN = 6000, 90  # samples described at once, and those around them that the means reach

# Weights, against 1 for a point's position in sizes.
FOOT = 0.7  # feet swing farthest, and would drown the arms
VELOCITY = 0.3
POSTURE = 0.7  # the pose averaged over POSTURE_TIME, which does not depend on the phase
JOINT_POSTURE = 0.2  # the same of joint angles, in radians: the carriage of back, neck and wrists
ACTIVITY = 0.12  # the logarithm of each point's speed: which parts move at all
CLIMB = 2.0  # the lasting vertical velocity, which tells going up from coming down
POSTURE_TIME, ACTIVITY_TIME, CLIMB_TIME = 0.5, 0.4, 0.6  # seconds
STILL = 0.1  # sizes a second, below which all speeds are alike


def describe(descriptors: Descriptors, progress: Progress) -> Array:
    """(moments, dimensions) at `RATE`. Nothing reaches across a hard cut."""
    edges = [
        0,
        *(descriptors.span(cut, cut).start for cut in descriptors.hard_cuts),
        len(descriptors),
    ]
    parts = []
    for first, stop in pairwise(edges):
        for at in range(first, stop, CHUNK):
            span = slice(max(at - MARGIN, first), min(at + CHUNK + MARGIN, stop))
            moments = np.arange(at + -at % STEP, min(at + CHUNK, stop), STEP)
            parts.append(_vectors(descriptors, span, moments - span.start))
            progress(at / len(descriptors))
    vectors = np.concatenate(parts)
    vectors -= vectors.mean(axis=0)
    axes = np.linalg.eigh((vectors.T @ vectors).astype(float))[1]
    return vectors @ axes[:, -DIMENSIONS:].astype("f4")


def _vectors(descriptors: Descriptors, span: slice, moments: Array) -> Array:
    points = local_mean(descriptors.points[span], 0.03)
    velocity = local_mean(descriptors.velocity[span], 0.06)
    count = points.shape[1]
    # A rig with few points counts for as much as a whole body.
    weights = np.full((count, 1), np.sqrt(landmarks.POINTS / count))
    if descriptors.has_four_limbs:
        weights[landmarks.FEET] = FOOT
    state = np.column_stack(
        [(points * weights).reshape(len(points), -1), descriptors.height[span], VELOCITY * velocity]
    )
    angles = descriptors.angles[span, :JOINTS].reshape(len(points), -1)
    swings = slope(points, DESCRIPTOR_RATE)
    energy = np.column_stack([dot(swings, swings), velocity**2 @ [[1, 0], [1, 0], [0, 1]]])
    stacked = state[np.clip(moments[:, None] + CONTEXT, 0, len(state) - 1)]
    return np.column_stack(
        [
            stacked.reshape(len(moments), len(CONTEXT) * state.shape[1]) / np.sqrt(len(CONTEXT)),
            POSTURE * local_mean(state, POSTURE_TIME)[moments],
            JOINT_POSTURE * local_mean(angles, POSTURE_TIME)[moments],
            ACTIVITY * np.log(np.sqrt(local_mean(energy, ACTIVITY_TIME)[moments]) + STILL),
            CLIMB * local_mean(velocity[:, 2], CLIMB_TIME)[moments],
        ]
    ).astype("f4")
