"""Searching takes whose contents are known, and splicing one onto another."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.editing.mirror import mirror
from smooth_and_segment.algorithms.retrieval.index import Entry
from smooth_and_segment.algorithms.retrieval.regions import Region
from smooth_and_segment.algorithms.retrieval.search import Library, Query, search
from smooth_and_segment.algorithms.retrieval.settings import Fit, Settings
from smooth_and_segment.algorithms.retrieval.splice import splice
from smooth_and_segment.algorithms.retrieval.warping import match
from support.forms import apart, form, furthest, joint, varied
from support.gaits import in_steps, joints, walk

KINDS = ("walk", "run", "jump", "wave", "squat")
WHOLE = Region.WHOLE_BODY.value


def entry_of(motion):
    return Entry.of(motion, find_anatomy(motion))


@cache
def library():
    return Library([entry_of(perform([kind], 30.0, seed=1)) for kind in KINDS])


@pytest.mark.parametrize("kind", KINDS)
def test_another_performance_of_the_same_kind_comes_first_with_or_without_the_index(kind):
    query = Query(entry_of(perform([kind], 24.0, seed=2)), 2.5, 4, WHOLE)
    hits, best = search(library(), query), search(library(), query, exhaustive=True)[0]
    assert KINDS[hits[0].take] == KINDS[best.take] == kind
    assert hits[0].score == pytest.approx(best.score, abs=0.01) and best.score > 0.8
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@settings(max_examples=4)
@given(st.floats(0.7, 1.4))
def test_a_copy_at_another_pace_is_found_at_its_own_times(stretch):
    motion = perform(["wave", "jump"], 30.0).cut(0, 240)
    copy = in_steps(motion, round(stretch * 239) + 1)
    best = search(Library([entry_of(copy)]), Query(entry_of(motion), 4, 6.5, WHOLE))[0]
    assert (best.start, best.end) == pytest.approx((4 * stretch, 6.5 * stretch), abs=0.2)


def test_a_mirror_image_counts_only_when_asked_for():
    wave = perform(["wave"], 30.0)
    lefts = Library([entry_of(mirror(wave, find_anatomy(wave)))])
    query = Query(entry_of(wave), 1.5, 3, Region.UPPER_BODY.value)
    assert all(hit.score < 0.5 for hit in search(lefts, query, exhaustive=True))
    best = search(lefts, replace(query, mirrored=True))[0]
    assert best.mirrored and best.score > 0.98
    assert (best.start, best.end) == pytest.approx((1.5, 3), abs=0.05)


def test_a_query_finds_its_repetitions_and_not_itself():
    hits = search(library(), Query(library().entries[0], 2.5, 3.5, WHOLE))
    own = [hit for hit in hits if hit.take == 0]
    assert len(own) >= 2 and all(hit.end <= 2.5 or hit.start >= 3.5 for hit in own)


def test_a_spliced_arm_waves_and_all_else_walks_on():
    base, wave = walk(), perform(["wave"], 30.0).cut(45, 106)
    chosen = Settings(Region.RIGHT_ARM.value, Fit.SCALE, ease=0.3)
    result, _ = splice(base, find_anatomy(base), wave, (30, 91), chosen)
    names = base.skeleton.names
    arm = np.isin(range(len(names)), base.skeleton.subtree(names.index("Shoulder.R")))[1:]
    assert furthest(joints(result)[:, ~arm], joints(base)[:, ~arm]) < 1e-9
    outside = np.r_[:31, 90 : len(base)]
    assert furthest(joints(result)[outside], joints(base)[outside]) < 1e-9
    ours, theirs = (joint(m, "Hand.R") - joint(m, "UpperArm.R") for m in (result.cut(30), wave))
    ours, theirs = ours[10:50], theirs[10:50]
    # The elbow bends as the source's, and the arm leans with the walker's chest.
    assert np.linalg.norm(ours, axis=1) == pytest.approx(np.linalg.norm(theirs, axis=1), abs=1e-4)
    assert ours[:, 2].min() > 0 and furthest(ours, theirs) < 0.1


def test_a_part_spliced_onto_itself_changes_nothing():
    base, chosen = walk(), Settings(Region.UPPER_BODY.value, Fit.SCALE)
    result, _ = splice(base, find_anatomy(base), base.cut(30, 91), (30, 91), chosen)
    assert furthest(joints(result), joints(base)) < 0.01


def test_time_warping_finds_a_stretched_copy_at_no_distance_but_its_strain():
    query = np.random.default_rng(0).normal(size=(9, 4)).astype(np.float32)
    rows = np.random.default_rng(1).normal(size=(60, 4)).astype(np.float32)
    rows[20:38:2] = query
    found = match(query, rows, np.arange(60) == 0)
    strain = 0.1 * np.linalg.norm(query - query.mean(axis=0), axis=1).mean()
    assert (found.distances.argmin(), found.firsts[36]) == (36, 20)
    assert abs(found.distances[36] - 8 * strain / 9) < 2e-3


@varied
def test_a_copy_is_found_at_any_rate_scale_signs_and_names(rate, scale, seed):
    plain, other = (Entry.of(m, find_anatomy(m)) for m in (walk(), form(rate, scale, seed)))
    best = search(Library([other]), Query(plain, 1, 3, Region.WHOLE_BODY.value))[0]
    assert (best.start, best.end) == (1, 3) and best.score > 0.99


@varied
def test_a_splice_is_the_same_at_any_rate_scale_signs_and_names(rate, scale, seed):
    def spliced(motion, scale):
        second, chosen = round(motion.rate), Settings(Region.UPPER_BODY.value)
        source = motion.cut(second // 3)
        return splice(motion, find_anatomy(motion), source, (second, 3 * second + 1), chosen)[0]

    assert apart(spliced, rate, scale, seed) < 0.005
