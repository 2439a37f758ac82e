"""One walk at other rates and scales, with other signs and names, for tests of invariance."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from support.gaits import joints, walk


def varied(test):
    forms = st.sampled_from([30, 60]), st.sampled_from([0.01, 3, 100]), st.integers(0, 99)
    return settings(max_examples=3)(given(*forms)(test))


def form(rate, scale, seed):
    motion, random = walk(float(rate)), np.random.default_rng(seed)
    old = motion.skeleton
    names = ("", *(f"b{number}" for number in random.permutation(len(old) - 1)))
    skeleton = replace(
        old, names=names, rest_offsets=scale * old.rest_offsets, tips=scale * old.tips
    )
    signs = random.choice([-1, 1], (*motion.rotations.shape[:2], 1))
    return replace(
        motion,
        skeleton=skeleton,
        rotations=signs * motion.rotations,
        translations=scale * motion.translations,
    )


def apart(tool, rate, scale, seed):
    """In metres, between its results on the plain walk and on another form of it."""
    plain, other = joints(tool(walk(), 1)), tool(form(rate, scale, seed), scale)
    other = joints(other)[:: round(other.rate / 30)] / scale
    count = min(len(plain), len(other))
    return np.linalg.norm(plain[:count] - other[:count], axis=-1).max()


def joint(motion, name):
    """(frames, 3): where that bone's head is."""
    return joints(motion)[:, motion.skeleton.names.index(name) - 1]


def furthest(first, second):
    return np.linalg.norm(first - second, axis=-1).max()
