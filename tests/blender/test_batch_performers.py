"""The batch on a file with two people in it."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.bvh import writing
from smooth_and_segment.algorithms.formats.bvh.exporting import to_bvh
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.scene.blend_files import animated_armatures
from support.command import batch, files_in, report
from support.pairs import hand_in_hand, shifted, sized
from support.stage import add, bone_index, played

PAIR = [shifted(each.cut(0, 120), (0, 0, 0.3)) for each in hand_in_hand()]
FRAMES = range(1, 120, 4)


@pytest.fixture
def between_hands(tmp_path):
    """Saves the pair, and gives the distance of the hands that hold each other."""
    cast = [add(motion, name) for motion, name in zip(PAIR, ("Ann", "Bo"), strict=True)]
    select_only(cast)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "pair.blend"), copy=True)
    return apart(cast)


def apart(cast):
    hands = [
        played(each, FRAMES)[:, bone_index(each, name), 0]
        for each, name in zip(cast, ("Hand.L", "Hand.R"), strict=True)
    ]
    return np.linalg.norm(hands[0] - hands[1], axis=1)


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return sorted(animated_armatures(), key=lambda each: each.name)


def test_the_one_who_is_left_out_is_told_of(between_hands, tmp_path):
    assert batch("pair.blend", "--out", "out", "--steps", "smooth", cwd=tmp_path)[0] == 0
    found = report(tmp_path / "out/pair.json")
    assert found["performers"] == ["Ann"] and "--all-performers" in found["warnings"][0]


def test_both_land_on_one_floor_and_go_out_in_every_format(between_hands, tmp_path):
    words = ["pair.blend", "--out", "out", "--auto", "--all-performers", "--clips"]
    words += ["--format", "blend,bvh,glb"]
    assert batch(*words, cwd=tmp_path)[0] == 0
    found, out = report(tmp_path / "out/pair.json"), tmp_path / "out"
    assert found["performers"] == ["Ann", "Bo"] and not found["warnings"]
    assert {"pair.blend", "pair.glb", "pair_Ann.bvh", "pair_Bo.bvh"} < set(found["outputs"])
    assert all((out / name).is_file() for name in found["outputs"])
    assert not [name for name in files_in(out) if "partial" in str(name)]
    assert "1 skipped" in batch(*words, cwd=tmp_path)[1]

    cast = opened(out / "pair.blend")
    assert all(abs(played(each, FRAMES)[..., 2].min()) < 0.03 for each in cast)
    assert np.abs(apart(cast) - between_hands).max() < 0.01
    clip = opened(min(out.glob("pair.clips/*.blend")))
    assert [each.animation_data.action.name.split()[-1] for each in clip] == ["Ann", "Bo"]
    assert apart(clip)[0] == pytest.approx(between_hands[0], abs=0.01)


def test_each_gets_a_copy_of_the_character_and_they_keep_in_touch(between_hands, tmp_path):
    small = replace(hand_in_hand()[0].cut(0, 2), skeleton=sized(0.75))
    small = replace(small, translations=0.75 * small.translations)
    writing.write(to_bvh(small, None), tmp_path / "small.bvh")
    words = ["--all-performers", "--steps", "ground", "--retarget", "small.bvh"]
    assert batch("pair.blend", "--out", "out", *words, cwd=tmp_path)[0] == 0
    cast = opened(tmp_path / "out/pair.blend")
    assert [each.name for each in cast] == ["small", "small.001"]
    assert np.abs(apart(cast) - between_hands).max() < 0.03
