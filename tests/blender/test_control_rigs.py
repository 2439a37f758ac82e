"""On a control rig, the deforming bones do what a plain skeleton would."""

import os
from functools import partial

import bpy
import pytest

from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import playback, takes
from smooth_and_segment.scene.armatures import select_only
from support import control_rigs as rigs
from support.stage import add, current, distance, keys_of, ops, performance
from support.tools import TOOLS

WALK = performance("walk left").cut(0, 150)
RIGS = {
    "one chain": rigs.one_chain,
    "three chains in IK": rigs.three_chains,
    "three chains in FK": partial(rigs.three_chains, 1.0),
    "Rigify in IK": rigs.rigify,
    "Rigify in FK": partial(rigs.rigify, 1.0),
}


def performing(make, motion=WALK):
    rig, source = make(), add(motion, "Capture")
    ops.retarget(target=rig.name)
    bpy.data.actions.remove(current(source).action)
    bpy.data.objects.remove(source)
    select_only([rig])
    return rig


def plain_twin(rig):
    """A plain skeleton that plays what the rig shows."""
    take = takes.current_take(rig)
    twin = add(take.motion, "Twin")
    twin["joints"] = [take.rig.body_bone(name) for name in rig.get("joints", rigs.JOINTS)]
    for each in (rig, twin):
        each["usual_names"] = dict(zip(rigs.JOINTS, twin["joints"], strict=True))
    assert distance(joints(twin), joints(rig)) < 1e-4
    return twin


def joints(armature, step=3):
    return rigs.joints(armature, playback.played_timing(armature).frames()[::step])


def as_on_a_plain_skeleton(rig, run, tolerance=0.002):
    twin, source = plain_twin(rig), current(rig)
    before = keys_of(source.action, rig)
    run()
    wanted, warned = joints(twin), session().warning
    select_only([rig])
    run()
    assert session().warning == warned.replace("Twin", rig.name)
    assert distance(joints(rig), wanted) < tolerance
    assert keys_of(source.action, rig) == before


@pytest.mark.parametrize("kind", [os.environ.get("KIND", "one chain")])
@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.operator)
def test_every_tool(tool, kind):
    as_on_a_plain_skeleton(performing(RIGS[kind]), tool.run)
