"""Learned names, on performers that training never saw, and searching by them."""

from functools import cache

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.learned import actions, network
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.retrieval.index import Entry
from smooth_and_segment.algorithms.retrieval.meanings import class_of
from smooth_and_segment.algorithms.retrieval.regions import Region
from smooth_and_segment.algorithms.retrieval.search import Library, Query, search, search_word
from smooth_and_segment.algorithms.segmentation.analysis import analyse
from smooth_and_segment.algorithms.segmentation.segmenter import segment
from smooth_and_segment.algorithms.segmentation.settings import SegmentSettings
from smooth_and_segment.training.sources import corpus
from support.captures import capture, capture_path


def labels(motion, names=True, **settings):
    analysis = analyse(motion, find_anatomy(motion), names=names)
    return [each.label for each in segment(analysis, SegmentSettings(**settings)).behaviours]


@cache
def entry(name):
    motion = capture(f"{name}.bvh")
    return Entry.of(motion, find_anatomy(motion))


def test_the_weights_are_small_and_hold_no_pickle():
    paths = sorted(network.FOLDER.iterdir())
    assert [path.name for path in paths] == ["filler.npz", "namer.npz", "restorer.npz"]
    assert sum(path.stat().st_size for path in paths) < 6e6
    assert all(np.isfinite(v).all() for path in paths for v in network.load(path.stem).values())


def test_a_long_take_goes_through_in_chunks_without_a_seam(monkeypatch):
    inputs = np.random.default_rng(0).normal(size=(300, actions.INPUTS))
    whole = network.run(network.load("namer"), inputs)
    monkeypatch.setattr(network, "CHUNK", 70)
    assert np.allclose(network.run(network.load("namer"), inputs), whole, atol=1e-3)


@pytest.mark.parametrize("rate", [15.0, 60.0])
def test_the_demo_figure_is_named_at_any_rate(rate):
    motion = perform(("walk", "jump", "wave", "squat"), rate)
    assert labels(motion) == ["Walk", "Jump", "Wave", "Squat"]
    assert not {"Wave", "Squat"} & set(labels(motion, names=False))


@pytest.mark.parametrize(
    ("take", "name"),
    [("actions/143_23", "Punch"), ("actions/143_24", "Kick"), ("locomotion/16_35", "Run")],
)
def test_real_takes_are_named(take, name):
    assert {label.rstrip(" 23") for label in labels(capture(f"{take}.bvh"))} == {name}


def test_another_body_keeps_its_letters():
    dog = capture("exporters/dog.bvh")
    assert labels(dog) == labels(dog, names=False)


def test_a_dance_is_one_behaviour_but_at_high_detail():
    takes = corpus(capture_path("../corpus"), "train")
    dance = next(motion for row, motion in takes if row["take"] == "60_01")
    assert len(labels(dance, names=False)) > 2 and labels(dance) == ["Dance"]
    assert len(labels(dance, detail=1.0)) > 2


@pytest.mark.parametrize(
    ("text", "name"),
    [
        *[(name, name) for name in actions.NAMES],
        *[("KICKS", "Kick"), ("waving", "Wave"), (" sitting ", "Sit"), ("a high jump", "Jump")],
        *[("pick-up", "Pick Up"), ("boxing", "Punch"), ("punches", "Punch"), ("lying", "Lie")],
    ],
)
def test_a_word_names_its_class(text, name):
    assert actions.CLASSES[class_of(text)] == name


@pytest.mark.parametrize("text", ["juggle", "", ".*", "走る"])
def test_an_unknown_word_is_refused_with_those_known(text):
    with pytest.raises(UserError, match="Cartwheel"):
        class_of(text)


def test_a_kick_is_found_by_its_name_and_by_another_performers():
    library, kicks = Library([entry("takes/86_01")]), (26.0, 34.5)
    query = Query(entry("actions/143_24"), 1, 3, Region.WHOLE_BODY.value)
    for best, *_ in (search_word(library, "kick"), search(library, query)):
        assert kicks[0] < (best.start + best.end) / 2 < kicks[1]
    assert not search_word(library, "cartwheel")
