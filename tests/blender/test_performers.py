"""Several armatures as one performance."""

import json
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body import ground_plane
from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import playback, records
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.scene.keys import move
from smooth_and_segment.workflows.performance.steps import TOGETHER
from support import variants
from support.captures import capture_path
from support.characters import add_character
from support.measures import pop, slide
from support.pairs import hand_in_hand, shifted, sized
from support.stage import (
    add,
    bone_index,
    current,
    distance,
    keys_of,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    strips,
)

PAIR = [each.cut(0, 120) for each in hand_in_hand()]


def staged(motions=PAIR, form=add):
    cast = [add(motions[0], "Ann"), form(motions[1])]
    cast[1].name = "Bo"
    select_only(cast)
    return cast


def joint(armature, name, frames=None):
    frames = playback.played_timing(armature).frames() if frames is None else frames
    name = armature.get("usual_names", {}).get(name, name)
    return played(armature, frames)[:, bone_index(armature, name), 0]


def apart(cast, names=("Hand.L", "Hand.R"), frames=None):
    frames = playback.played_timing(cast[0]).frames() if frames is None else frames
    ours, theirs = (joint(each, name, frames) for each, name in zip(cast, names, strict=True))
    return np.linalg.norm(ours - theirs, axis=1)


def noisy(motion, seed):
    noise = np.random.default_rng(seed).normal(0, 0.01, (len(motion), len(motion.skeleton), 3))
    noise[:, 0] = 0
    return replace(
        motion, rotations=rotations.multiply(motion.rotations, rotations.from_rotvec(noise))
    )


def tilted(motion, lift=0.3):
    anatomy, turn = find_anatomy(motion), rotations.about(np.array([1.0, 0, 0]), np.radians(4))
    return shifted(ground_plane.tipped(motion, anatomy, turn, np.zeros(3)), (0, 0, lift))


def lowest(armature):
    return played(armature, range(1, 120, 3))[..., 2].min(axis=(1, 2))


@pytest.mark.parametrize("form", [add, variants.like_mixamo])
def test_one_click_mends_both_and_their_hands_stay_together(form):
    clean = np.median(apart(staged()))
    cast = staged([tilted(noisy(each, seed)) for seed, each in enumerate(PAIR)], form)
    sources = [(current(each).action, keys_of(current(each).action, each)) for each in cast]
    before = [pop(played(each, range(1, 120))) for each in cast]
    ops.clean_up(auto=True, selected=True)
    assert not session().warning and all(f'"{each.name}": ' in session().message for each in cast)
    for each, jitter, (action, keys) in zip(cast, before, sources, strict=True):
        assert pop(played(each, range(1, 120))) < 0.7 * jitter and keys_of(action, each) == keys
        assert abs(np.median(lowest(each))) < 0.03 and strips(each)
    assert np.median(apart(cast)) == pytest.approx(clean, abs=0.015)


def test_one_who_needs_nothing_is_left_as_it_is():
    cast = staged([noisy(PAIR[0], 0), PAIR[1]])
    before = played(cast[1], range(1, 120, 5))
    ops.clean_up(auto=True, selected=True)
    assert distance(played(cast[1], range(1, 120, 5)), before) < 1e-5
    assert "moothed" in session().message.partition('"Bo"')[0]


@pytest.mark.parametrize(
    "tool", ["smooth", "clean_up", "mirror", "make_clips", "make_loop", "bake"]
)
def test_one_who_is_left_out_is_named(tool):
    cast = staged()
    action = current(cast[1]).action
    getattr(ops, tool)()
    assert 'left out: "Bo"' in session().warning and current(cast[1]).action == action


def test_a_step_on_one_alone_says_that_they_have_parted():
    cast = staged()
    ops.smooth(selected=True)
    select_only(cast[:1])
    ops.equalize()
    assert not session().warning
    ops.retime(speed=2)
    assert 'no longer keeps together with "Bo"' in session().warning


@pytest.mark.parametrize("higher", [0, 1])
def test_one_who_stands_on_a_box_stays_there(higher):
    motions = [tilted(shifted(each, (0, 0, 0.4 * (at == higher)))) for at, each in enumerate(PAIR)]
    cast = staged(motions)
    ops.ground(selected=True)
    assert np.median(lowest(cast[1 - higher])) == pytest.approx(0, abs=0.02)
    assert np.median(lowest(cast[higher])) == pytest.approx(0.4, abs=0.02)
    assert f'"{cast[higher].name}" stands 0.40 m above' in session().warning


def test_a_drifting_path_is_mended_and_the_hands_still_meet():
    drift = np.linspace(0, 1, 120)[:, None] * (0, -0.3, 0)  # the travel is a fifth too long
    scaled = [shifted(each, 3 * drift) for each in PAIR]
    anatomy = find_anatomy(PAIR[1])
    cast = staged([scaled[0], ground_plane.carried(scaled[1], anatomy, np.zeros(3))])
    before, skate = apart(cast), slide(cast[0], played(cast[0], range(1, 120)))
    ops.lock_feet(selected=True, path="FROM_STEPS")
    assert np.abs(apart(cast) - before).max() < 0.02
    assert all(slide(each, played(each, range(1, 120))) < 0.3 * skate for each in cast)


def test_a_mirror_is_one_for_both():
    cast = staged([PAIR[0], shifted(PAIR[1], (0.3, 0.5, 0), 0.4)])
    before = apart(cast, ("Hand.L", "Foot.L"))
    ops.mirror(selected=True)
    assert apart(cast, ("Hand.R", "Foot.R")) == pytest.approx(before, abs=1e-3)


def test_a_partners_layer_follows_the_shared_mirror():
    cast = staged([PAIR[0], shifted(PAIR[1], (0.3, 0.5, 0), 0.8)])
    select_only(cast[1:])
    ops.add_layer()
    cast[1].pose.bones["Hips"].location.x += 0.3
    cast[1].pose.bones["Hips"].keyframe_insert("location")
    select_only(cast)
    before = apart(cast, ("Hips", "Hips"))
    ops.mirror(selected=True)
    assert apart(cast, ("Hips", "Hips")) == pytest.approx(before, abs=1e-3)


@pytest.mark.parametrize("arguments", [{"speed": 2}, {"duration": 2.0}])
def test_takes_of_other_frames_and_rates_are_retimed_on_one_clock(arguments):
    cast = staged([PAIR[0], resample(PAIR[1], 60).cut(60, 180)])
    for curve in current(cast[1]).curves():
        move(curve, lambda frames: frames - frames.min() + 31)
    fps = records.FPS.get(current(cast[0]))
    assert fps == records.FPS.get(current(cast[1]))
    first, last = playback.played_timing(cast[0]).first, playback.played_timing(cast[0]).last
    frames = np.arange(36, 80, 4)
    before = [joint(each, "Hips", frames) for each in cast]
    ops.retime(selected=True, **arguments)
    speed = arguments.get("speed") or (last - first) / fps / 2
    for each, old in zip(cast, before, strict=True):
        assert distance(joint(each, "Hips", first + (frames - first) / speed), old) < 0.005


def test_a_change_to_the_stack_runs_both_again_also_after_renaming_and_reopening(tmp_path):
    def steps(speed):
        cast = staged([noisy(each, seed) for seed, each in enumerate(PAIR)])
        ops.smooth(selected=True)
        select_only(cast[1:])
        ops.equalize(mid=1.1)
        select_only(cast)
        ops.mirror(selected=True)
        ops.retime(selected=True, speed=speed)
        return cast

    wanted = [joint(each, "Hand.L") for each in steps(1.5)]
    cast = steps(2)
    cast[0].name, cast[1].name = "Lead", "Partner"
    bystander = cast[1].copy()
    bpy.context.scene.collection.objects.link(bystander)
    bystander.name, kept = "Z Duplicate", joint(bystander, "Hand.L")
    select_only(cast[:1])
    save_and_reopen(tmp_path)
    ops.edit_step(index=2, settings=json.dumps({"speed": 1.5}))
    count, cast = len(bpy.data.actions), [bpy.data.objects[name] for name in ("Lead", "Partner")]
    assert all(distance(joint(a, "Hand.L"), b) < 1e-4 for a, b in zip(cast, wanted, strict=True))
    assert distance(joint(bpy.data.objects["Z Duplicate"], "Hand.L"), kept) == 0
    ops.edit_step(index=1, enabled=False)
    assert len(bpy.data.actions) == count and not session().warning
    assert [e.enabled for e in records.RECIPE.get(current(cast[1])).entries] == [1, 1, 0, 1]
    ops.remove_step(index=2)
    assert playback.played_timing(cast[1]).count == 120
    bpy.data.batch_remove([cast[1], bpy.data.objects["Z Duplicate"]])
    ops.edit_step(index=1, enabled=True)
    assert "Mirror ran again without" in session().warning


def test_smoothing_one_again_does_not_take_it_off_its_box():
    cast = staged([shifted(noisy(PAIR[0], 0), (0, 0, 0.6)), shifted(PAIR[1], (0, 0, 0.2))])
    ops.ground(selected=True)
    action = current(cast[1]).action
    select_only(cast[:1])
    ops.smooth()
    ops.smooth(strength=2)
    assert np.median(lowest(cast[0])) == pytest.approx(0.4, abs=0.03)
    assert current(cast[1]).action == action


def test_before_shows_both_sources():
    cast = staged()
    sources = [current(each).action for each in cast]
    ops.mirror(selected=True)
    results = [current(each).action for each in cast]
    ops.toggle_before()
    assert [current(each).action for each in cast] == sources
    ops.toggle_before()
    assert [current(each).action for each in cast] == results


def cuts(armature):
    return [
        (b.label, round(b.cut, 2)) for b in records.SEGMENTATION.get(current(armature)).behaviours
    ]


def test_they_share_their_cuts_and_what_either_does_makes_one():
    busy = performance("squat", "wave")
    steady = performance("wave", "wave", "wave").cut(0, len(busy))
    cast = staged([steady, shifted(busy, (2, 0, 0))])
    select_only(cast[:1])
    ops.segment()
    assert len(cuts(cast[0])) == 1
    select_only(cast)
    ops.segment(selected=True)
    assert cuts(cast[0]) == cuts(cast[1]) and len(cuts(cast[0])) == 2
    select_only(cast[1:])
    ops.rename_segment(index=1, label="Hello")
    marker = next(each for each in bpy.context.scene.timeline_markers if "Hello" in each.name)
    marker.frame -= 20
    ops.build_nla()
    assert cuts(cast[0]) == cuts(cast[1]) and cuts(cast[0])[1][0] == "Hello"


SCENE = hand_in_hand("walk", "wave", "walk")


def test_clips_move_to_the_origin_together_and_play_in_any_order():
    cast = staged([shifted(each, (3, 1, 0), 0.7) for each in SCENE])
    spacing = apart(cast, ("Hips", "Hips"))
    ops.segment(selected=True, behaviours=2)
    ops.make_clips(selected=True, to_origin=True)
    names = [action.name for action in bpy.data.actions if action.name.endswith(" of Ann")]
    assert len(names) == 3
    ops.sequence(selected=True, clips=[{"name": name} for name in names[::-1]])
    assert not session().warning
    assert [s.frame_end for s in strips(cast[0])] == [s.frame_end for s in strips(cast[1])]
    now = apart(cast, ("Hips", "Hips"))
    assert spacing.min() - 0.08 < now.min() and now.max() < spacing.max() + 0.08
    assert np.abs(joint(cast[0], "Hips")[0, :2]).max() < 0.01
    ops.move_clip(selected=True, direction="DOWN")
    assert len(cast[1].smooth_segment.clips) == 3
    assert apart(cast, ("Hips", "Hips")).max() < spacing.max() + 0.08


def test_a_partner_walks_to_its_place_in_the_next_clip():
    cast = staged(PAIR)
    ops.smooth(selected=True)
    near = current(cast[0]).name
    for each, motion in zip(cast, (PAIR[0], shifted(PAIR[1], (0.8, 0, 0))), strict=True):
        source = add(motion, "Far")
        current(source).assign(each.animation_data)
        bpy.data.objects.remove(source)
    select_only(cast)
    old, usual = apart(cast, ("Hips", "Hips")).mean(), pop(played(cast[1], range(1, 120)))
    ops.sequence(selected=True, clips=[{"name": near}, {"name": current(cast[0]).name}])
    now = apart(cast, ("Hips", "Hips"))
    assert now[-20:].mean() == pytest.approx(old, abs=0.05) and now[0] < old - 0.7
    poses = played(cast[1], playback.played_timing(cast[1]).frames())
    assert pop(poses) < 1.3 * usual and slide(cast[1], poses) < 0.002
    assert "leg lengths to its place" in session().warning


def test_a_clip_without_a_part_for_the_partner_is_refused():
    cast = staged()
    select_only(cast[:1])
    ops.make_clips()
    select_only(cast)
    name = next(action.name for action in bpy.data.actions if action.asset_data)
    assert '"Bo" has no part' in refusal(ops.sequence, selected=True, clips=[{"name": name}])


def test_a_dropped_behaviour_goes_for_both():
    cast = staged(SCENE)
    spacing = apart(cast, ("Hips", "Hips"))
    ops.clean_up(selected=True, behaviours=2)
    ops.drop_segment(selected=True, index=1)
    timings = [playback.played_timing(each) for each in cast]
    assert timings[0] == timings[1] and timings[0].count < len(SCENE[0]) - 60
    assert apart(cast, ("Hips", "Hips")).max() < spacing.max() + 0.08


@pytest.mark.parametrize("step", sorted(TOGETHER.keys() - {"drop_segment", "pose_hands"}))
def test_every_shared_step_runs_on_both(step):
    cast = staged([each.cut(0, 45) for each in PAIR])
    getattr(ops, step)(selected=True)
    seats = [records.RECIPE.get(current(each)).entries[-1].seat for each in cast]
    assert seats[0].token == seats[1].token


def test_a_refusal_names_the_performer():
    cast = staged()
    cast[1].pose.bones["Shin.L"].constraints.new("COPY_ROTATION").target = cast[0]
    assert '"Bo"' in refusal(ops.lock_feet, selected=True)


def retargeted(cast, sizes):
    heroes = [size and add_character(sized(size), f"Hero {size}") for size in sizes]
    if heroes[1]:
        cast[1].smooth_segment.character, heroes[1].location.x = heroes[1], 5
    select_only(cast)
    ops.retarget(target=heroes[0].name, selected=True)
    return [hero or each for hero, each in zip(heroes, cast, strict=True)]


@pytest.mark.parametrize("sizes", [(0.8, 1.1), (1.1, 0.8), (0.8, None)])
def test_hands_that_touched_do_so_on_bodies_of_other_sizes(sizes):
    cast = staged()
    before, hips = apart(cast), apart(cast, ("Hips", "Hips"))
    walk, action = played(cast[0], range(1, 120)), current(cast[1]).action
    heroes = retargeted(cast, sizes)
    assert not session().warning and current(cast[1]).action == action
    assert np.abs(apart(heroes) - before)[before < 0.2].max() < 0.03 and (before < 0.2).mean() > 0.5
    ours, theirs = (joint(each, "Hips") for each in heroes)
    assert (np.linalg.norm((ours - theirs)[:, :2], axis=1) > 0.7 * hips).all()
    for each in heroes:
        poses = played(each, range(1, 120))
        assert slide(each, poses) < slide(cast[0], walk) + 3e-4 and pop(poses) < 1.3 * pop(walk)


def test_two_who_walk_side_by_side_do_not_pass_through_each_other():
    cast = staged(
        [shifted(each, (2, 0, 0), 1.0) for each in (PAIR[0], shifted(PAIR[1], (0.4, 0, 0)))]
    )
    before = apart(cast, ("Hips", "Hips"))
    assert (
        np.abs(apart(retargeted(cast, (0.7, None)), ("Hips", "Hips")) - 0.9 * before).max() < 0.15
    )


def test_a_file_with_two_performers_is_cleaned_as_one():
    ops.import_capture(filepath=str(capture_path("reported/two_roots.bvh")))
    cast = [bpy.context.object, *(o for o in bpy.data.objects if o != bpy.context.object)]
    select_only(cast)
    hips = [each.pose.bones[0].name for each in cast]
    frames = playback.played_timing(cast[0]).frames()[::10]
    before = apart(cast, hips, frames)
    ops.clean_up(auto=True, selected=True)
    assert np.abs(apart(cast, hips, frames) - before).max() < 0.03 and all(map(strips, cast))
