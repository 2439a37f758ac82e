"""The tools that stand on the clean-up give the same at any rate, scale, sign and names."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.constraints.warp import Key, warp
from smooth_and_segment.algorithms.locomotion import graph
from smooth_and_segment.algorithms.locomotion.analysis import analyse
from smooth_and_segment.algorithms.locomotion.following import Course, follow_path
from smooth_and_segment.algorithms.numerics.progress import silent
from smooth_and_segment.algorithms.retargeting.retarget import performed_like
from smooth_and_segment.algorithms.retrieval.index import Entry
from smooth_and_segment.algorithms.retrieval.regions import Region
from smooth_and_segment.algorithms.retrieval.search import Library, Query, search
from smooth_and_segment.algorithms.retrieval.splice import Settings, splice
from smooth_and_segment.algorithms.retrieval.warping import match
from smooth_and_segment.algorithms.solving.body import Body, Mounts
from smooth_and_segment.algorithms.solving.solver import solve_markers
from support.gaits import joints, walk

HAND = walk().skeleton.names.index("Hand.R")


def varied(test):
    forms = st.sampled_from([30, 60]), st.sampled_from([0.01, 3, 100]), st.integers(0, 99)
    return settings(max_examples=3, derandomize=True, deadline=None)(given(*forms)(test))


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


@varied
def test_warp(rate, scale, seed):
    def lifted(motion, scale):
        place = scale * (joints(walk())[60, HAND - 1] + (0, 0, 0.2))
        return warp(motion, find_anatomy(motion), [Key(2.0, 0.5, HAND, place)]).motion

    assert apart(lifted, rate, scale, seed) < 0.003


@varied
def test_retarget(rate, scale, seed):
    def there(motion, scale):
        return performed_like(motion, find_anatomy(motion), form(30, scale, 0), {}, silent)

    assert apart(there, rate, scale, seed) < 0.003


@varied
def test_solving_markers(rate, scale, seed):
    def solved(motion, scale):
        motion = motion.cut(0, round(motion.rate) + 1)
        bones = np.arange(1, len(motion.skeleton))
        mounts = Mounts(Body.of(motion.cut(0, 1)), bones, np.zeros((len(bones), 3)))
        return solve_markers(mounts, joints(motion), motion.rate).motion

    assert apart(solved, rate, scale, seed) < 0.005


@varied
def test_splice(rate, scale, seed):
    def spliced(motion, scale):
        second, chosen = round(motion.rate), Settings(Region.UPPER_BODY.value)
        source = motion.cut(second // 3)
        return splice(motion, find_anatomy(motion), source, (second, 3 * second + 1), chosen)[0]

    assert apart(spliced, rate, scale, seed) < 0.005


@varied
def test_follow_path(rate, scale, seed):
    def followed(motion, scale):
        anatomy = find_anatomy(motion)
        examples = graph.build(analyse("Walk", motion, anatomy), anatomy)
        course = Course(scale * np.array([0, 3, 5 + 1j]), np.array([scale]))
        return follow_path(examples, course, 30.0).motion.cut(0, 40)

    assert apart(followed, rate, scale, seed) < 0.03


@varied
def test_search(rate, scale, seed):
    plain, other = (Entry.of(m, find_anatomy(m)) for m in (walk(), form(rate, scale, seed)))
    best = search(Library([other]), Query(plain, 1, 3, Region.WHOLE_BODY.value))[0]
    assert (best.start, best.end) == (1, 3) and best.score > 0.99


def test_time_warping_finds_a_stretched_copy_at_no_distance_but_its_strain():
    query = np.random.default_rng(0).normal(size=(9, 4)).astype(np.float32)
    rows = np.random.default_rng(1).normal(size=(60, 4)).astype(np.float32)
    rows[20:38:2] = query
    found = match(query, rows, np.arange(60) == 0)
    strain = 0.1 * np.linalg.norm(query - query.mean(axis=0), axis=1).mean()
    assert (found.distances.argmin(), found.firsts[36]) == (36, 20)
    assert abs(found.distances[36] - 8 * strain / 9) < 2e-3
