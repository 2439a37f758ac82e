"""Make Physical and the drawing of balance, judged by what Blender plays."""

import re
from dataclasses import replace

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.body.mass import centre_of_mass
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.algorithms.motion.resampling import resample
from smooth_and_segment.algorithms.physics.world import EARTH, World
from smooth_and_segment.scene import takes
from smooth_and_segment.workflows.constraints import balance_view
from support import variants
from support.captures import capture_path
from support.characters import joints
from support.gaits import walk
from support.keyed import JUMP, SEAT, X, keyed, standing
from support.stage import add, distance, ops, played, refusal

FEET = ("Foot.L", "Foot.R", "Toe.L", "Toe.R")


def state():
    return bpy.context.window_manager.smooth_segment


def kinds():
    ops.diagnose()
    return {each.kind for each in state().findings}


def centres(armature):
    take = takes.current_take(armature)
    return centre_of_mass(forward(take.motion), take.anatomy)


@pytest.mark.parametrize("form", [add, variants.in_modes, variants.travel_on_the_object])
def test_a_keyed_jump_falls_freely_and_its_feet_stay(form):
    armature = form(keyed(JUMP).cut(0, 70))
    before = played(armature)
    assert "impossible_flight" in kinds()
    ops.make_physical()
    assert "1 flight at 9.81 m/s²" in state().message and not state().warning
    after = played(armature)
    np.testing.assert_allclose(np.diff(centres(armature)[38:53, 2], 2) * 900, -EARTH, rtol=0.01)
    assert distance(np.delete(joints(armature, after - before, *FEET), range(37, 54), 0), 0) < 0.003
    assert not kinds() & {"impossible_flight", "off_balance"}


def test_a_slow_jump_is_sped_up_and_the_stack_can_keep_its_timing_instead():
    armature = add(resample(replace(keyed(JUMP).cut(15, 66), rate=20.0), 30.0))
    count, top = len(centres(armature)), centres(armature)[:, 2].max()
    ops.make_physical()
    assert "s shorter" in state().message
    assert len(centres(armature)) < count - 10 and abs(centres(armature)[:, 2].max() - top) < 0.1
    ops.edit_step(index=0, settings='{"keep": "TIMING"}')
    assert len(centres(armature)) == count and centres(armature)[:, 2].max() > top + 0.35
    assert "had to move far" in state().warning


def test_a_walk_that_reaches_far_sideways_keeps_its_balance_and_its_reach():
    armature = add(walk())
    target = joints(armature, played(armature), "Hips")[59, 0] + (-0.9, 0, 0.3)
    ops.warp(bone="Hand.R", frame=60, target=target, falloff=0.9)
    before = played(armature)
    ops.make_physical(hold="RIGHT")
    now, was = map(int, re.findall(r"(\d+)%", state().message))
    assert now >= 95 > 75 > was and not state().warning
    assert distance(joints(armature, played(armature) - before, "Hand.R"), 0) < 0.005


def test_a_jump_from_video():
    ops.import_capture(filepath=str(capture_path("smpl/jump.npz")))
    ops.make_physical()
    assert "1 flight at 9.81 m/s²" in state().message and not state().warning


def test_it_says_what_it_left_and_where_it_missed():
    add(keyed(SEAT))
    ops.make_physical()
    assert "sits, lies, hangs or floats" in state().warning
    add(standing(2.0, 0.04), "Laden")
    ops.make_physical(weight=200, hold="RIGHT")
    assert "times the strength" in state().warning and "out of reach" in state().warning
    add(standing(3.0, 0.3, 50), "Falling")
    assert "off_balance" in kinds()
    ops.make_physical(use_range=True, frame_start=60, frame_end=76)  # too short to get there
    assert "still off balance" in state().warning
    assert "holds nothing" in refusal(
        ops.make_physical, use_range=True, frame_start=500, frame_end=600
    )


def test_the_drawing_shows_the_centre_the_arc_and_the_support():
    armature = add(keyed(JUMP).cut(0, 70))

    def lines(frame, world=World()):  # noqa: B008
        return dict(balance_view.lines(armature, frame, world))

    flying, still = lines(46), lines(10)
    assert flying.keys() == {"CENTRE", "PATH", "FREE_FALL"}
    assert distance(flying["CENTRE"][:-1].mean(axis=0), centres(armature)[45]) < 1e-3
    np.testing.assert_allclose(np.diff(flying["FREE_FALL"][:, 2], 2) * 900, -EARTH, rtol=1e-3)
    np.testing.assert_allclose(np.ptp(still["SUPPORT"], axis=0), (0.26, 0.29, 0), atol=0.02)
    assert distance(still["FORCE"][0], centres(armature)[9] * (1, 1, 0)) < 0.01
    assert "EXCESS" in lines(10, World(loads=(3, 0))) and not lines(500)
    armature.location.x += 2
    bpy.context.view_layer.update()
    assert distance(lines(10)["SUPPORT"].min(0), still["SUPPORT"].min(0) + 2 * X) < 1e-5
    ops.make_physical()
    assert distance(lines(46)["FREE_FALL"][1:-1], centres(armature)[38:53]) < 0.005
