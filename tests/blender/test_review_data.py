"""What the batch tells its review page about a take."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.diagnosis.peaks import find_peaks
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.model import Motion, Skeleton
from smooth_and_segment.algorithms.smoothing.repairs import Repair
from smooth_and_segment.cli import findings, preview, rows, sticks
from smooth_and_segment.workflows.clean_up import clean_up
from smooth_and_segment.workflows.settings import settings_from
from support import stage, variants
from support.command import noisy
from support.review import figure_of, unpacked


def previewed(armature, steps=("smooth",), **settings):
    cleaned = clean_up(armature, settings_from(settings, steps), examines=True).run()
    report = findings.describe(cleaned, [])
    return report, json.loads(preview.encode(cleaned, report)), cleaned.after.take.anatomy


def test_a_thinned_take_keeps_its_ends_and_its_pop_as_blender_plays_them(monkeypatch):
    monkeypatch.setattr(preview, "MOST_PLACES", 250)
    monkeypatch.setattr(preview, "AT_ONCE", 4)
    monkeypatch.setattr(sticks, "MOST_LINES", 8)  # which leaves the head out, like a finger
    armature = stage.add(noisy())
    played = [stage.played(armature)]
    report, shown, anatomy = previewed(armature)
    played.append(stage.played(armature))
    samples, *figures = figure_of(shown)
    assert {0, 29, 30, 31, len(noisy()) - 1} <= set(samples) and len(samples) < len(noisy()) / 3
    (pop,) = (each for each in report["repairs"] if each["bone"] == "Head")
    assert pop["peak"] == 1 and pop["degrees"] == pytest.approx(np.degrees(0.8), abs=1.5)
    (mark,) = (each for each in shown["marks"] if each["bone"] == "Head")
    head, hips = (stage.bone_index(armature, name) for name in ("Head", "Hips"))
    for figure, poses in zip(figures, played, strict=True):
        true = (poses[samples, head] - poses[samples, hips, :1]) / anatomy.size
        assert np.abs(figure[:, mark["own"][0]] - figure[:, :1] - true).max() < 0.006
    assert mark["stem"][-1][1] == mark["head"]


@pytest.mark.parametrize("settings", [{}, {"floor_height": -0.3}, {"floor": "Plane"}])
def test_the_floor_is_the_one_that_the_figures_are_measured_from(settings):
    bpy.ops.mesh.primitive_plane_add(size=40, location=(0, 0, 0.2), rotation=(0.1, 0, 0))
    armature = stage.add(noisy("walk"))
    armature.location.z = 0.5
    _, shown, anatomy = previewed(armature, **settings)
    hips = stage.played(armature)[:, stage.bone_index(armature, "Hips"), 0]
    slope = 0.2 + np.tan(0.1) * hips[:, 1]
    floor = slope if "floor" in settings else settings.get("floor_height", 0)
    after = figure_of(shown)[2] * anatomy.size
    assert np.abs(after[:, 0, 2] - after[:, -1, 2] - (hips[:, 2] - floor)).max() < 0.006


@pytest.mark.parametrize(
    "variant",
    ["like_mixamo", "flipped_signs", "in_modes", "odd_names", "far_from_the_root", "on_subframes"],
)
def test_the_figure_and_its_pop_are_the_same_on_any_rig(variant):
    found = []
    for build in (stage.add, getattr(variants, variant)):
        report, shown, _ = previewed(build(noisy()))
        pop = rows.listed_repairs(report["repairs"])[0]
        (mark,) = (each for each in shown["marks"] if each["bone"] == pop["bone"])
        before = figure_of(shown)[1]
        found.append([pop["peak"], pop["degrees"] / 100, *before[30, mark["own"][0]].ravel()])
        assert np.linalg.norm(np.subtract(*before[30, mark["flag"][0]])) == pytest.approx(
            sticks.FLAG, abs=0.01
        )
    assert np.allclose(*found, atol=0.01)


def test_a_single_bone_has_a_figure():
    skeleton = Skeleton.from_bones(["Head"], [-1], np.zeros((1, 3)), np.array([[0, 0.2, 0]]))
    turns = noisy().rotations[:, [0, noisy().skeleton.names.index("Head")]]
    motion = replace(Motion.at_rest(skeleton, 30.0, len(turns)), rotations=turns)
    _, shown, _ = previewed(stage.add(motion))
    _, before, after = figure_of(shown)
    assert len(shown["lines"]) == 1 and np.abs(before - after).max(axis=(1, 2)).argmax() == 30


def test_a_trimmed_take_has_its_repairs_and_its_input_at_the_new_times():
    report, shown, _ = previewed(stage.add(noisy()), ("smooth", "trim"), trim_frame_start=11)
    (pop,) = (each for each in report["repairs"] if each["bone"] == "Head")
    _, before, after = figure_of(shown)
    assert round(30 * pop["peak"]) == np.abs(before - after).max(axis=(1, 2)).argmax() < 30


@pytest.mark.parametrize("count", [2, 80_000, 1_000_000])
def test_a_take_of_any_length_keeps_a_bounded_number_of_frames(count):
    repairs = [
        {
            "start": first / 120,
            "end": (first + 99) / 120,
            "peak": (first + 7) / 120,
            "degrees": first,
        }
        for first in range(0, count - 99, 100)
    ]
    listed = rows.listed_repairs(repairs)
    kept = preview.kept_samples(count, 40, 120, listed)
    assert kept[0] == 0 and kept[-1] == count - 1 and len(kept) < 20_000 + 500 * 32
    assert listed[:1] == repairs[-1:] and {round(120 * each["peak"]) for each in listed} <= {*kept}


@pytest.mark.parametrize("count, rate, step", [(3000, 120, 1), (9000, 30, 1), (80_000, 120, 5)])
def test_only_a_long_take_at_a_high_rate_is_thinned(count, rate, step):
    assert np.diff(preview.kept_samples(count, 40, rate, [])).max() == step


@given(st.lists(st.integers(-(10**9), 10**9) | st.integers(-130, 130), min_size=1))
def test_packing_loses_nothing_however_far_a_take_jumps(values):
    assert unpacked(preview.packed(np.array(values, float))).cumsum().tolist() == values


@given(
    st.sampled_from([10.0, 29.97, 120.0]),
    st.sampled_from([0.01, 1.0]),
    st.sampled_from([1, -1]),
    st.sampled_from([0, 20, len(noisy()) - 5]),
)
def test_a_peak_is_the_repairs_own_change_at_any_rate_scale_and_sign(rate, scale, sign, first):
    placed = replace(noisy().skeleton, placement=np.diag([scale, scale, scale, 1]))
    after = replace(noisy(), skeleton=placed, rate=rate)
    hips, arm = (placed.names.index(name) for name in ("Hips", "Forearm.L"))
    turns, shifts = np.zeros((2, *after.translations.shape))
    turns[first : first + 5, arm, 1] = (0.1, 0.2, 0.1, 0.6, 0.3)
    shifts[:, hips, 2] = 3  # as if the take was then set on the floor
    shifts[first + 1, hips, 2] -= 0.25
    quats = sign * rotations.multiply(after.rotations, rotations.from_rotvec(turns))
    before = replace(after, rotations=quats, translations=after.translations + shifts)
    span = (first / rate, (first + 5) / rate)
    repairs = [Repair(name, *span, "pop") for name in ("Forearm.L", "Hips")]
    found = find_peaks(before, after, repairs, scale)
    assert np.allclose(found, [[first + 3, first + 1], [0.6, 0], [0, 0.25 * scale]])
