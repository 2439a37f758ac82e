from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.segmentation import edits
from smooth_and_segment.algorithms.segmentation.model import Behaviour, Segmentation

TAKE = Segmentation(
    (Behaviour("A", 0, 0, (1, 2, 3)), Behaviour("B", 4, 1), Behaviour("A", 7, 0.5, (8, 9))), 10
)


def outline(segmentation):
    return [(each.label, each.cut, each.cycles) for each in segmentation.behaviours]


@given(st.lists(st.tuples(st.floats(-2, 12), st.floats(0, 9)), min_size=1, max_size=8))
def test_segments_tile_the_take_wherever_the_cuts_are_put(cuts):
    segments = edits.rebuilt([Behaviour("A", *cut) for cut in cuts], [1, 5, 11], 10).segments()
    assert (segments[0].start, segments[-1].end) == (0, 10)
    assert all(a.end == b.start for a, b in pairwise(segments))
    assert all(each.start < each.end for each in segments)
    assert all(each.start <= time <= each.end for each in segments for time in each.cycles)


def test_split_gives_the_later_part_an_unused_label():
    assert outline(edits.split(TAKE, 2.5))[:2] == [("A", 0, (1, 2)), ("C", 2.5, (3,))]
    with pytest.raises(UserError, match="on a cut"):
        edits.split(TAKE, 4)


def test_merge_keeps_the_earlier_label_and_all_cycles():
    assert outline(edits.merged(TAKE, 1)) == [("A", 0, (1, 2, 3)), ("B", 4, (8, 9))]


def test_rename_reaches_one_behaviour_or_its_class():
    for whole_class, labels in ((False, "XBA"), (True, "XBX")):
        renamed = edits.renamed(TAKE, 0, "X", whole_class)
        assert "".join(each.label for each in renamed.behaviours) == labels


def test_cut_starts_again_at_zero():
    assert outline(edits.cut(TAKE, 5, 8.5)) == [("B", 0, ()), ("A", 2, (3,))]
