"""Running a tool again never costs the animator anything that they made or kept."""

from pathlib import Path

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.scene import records, schema
from smooth_and_segment.workflows import recipes, results
from support.stage import (
    add,
    current,
    demo,
    distance,
    keys_of,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    strips,
)

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0" / "demo.blend"


def _first_key(slot):
    return slot.curves()[5].keyframe_points[3]


def _on_a_track(slot):
    data = bpy.data.objects.new("Theirs", None).animation_data_create()
    data.nla_tracks.new().strips.new("Theirs", 1, slot.action)


def _in_a_list(slot):
    bpy.context.scene.smooth_segment.edit.reference = slot.action


KEEPING = {
    "renamed": lambda slot: setattr(slot.action, "name", "Hero"),
    "an asset": lambda slot: slot.action.asset_mark(),
    "with a property": lambda slot: slot.action.__setitem__("note", {"by": [1, 2]}),
    "with a marker": lambda slot: slot.action.pose_markers.new("Hit"),
    "with a range": lambda slot: setattr(slot.action, "use_frame_range", True),
    "with a moved key": lambda slot: setattr(_first_key(slot).co, "y", 0.3),
    "with a stepped key": lambda slot: setattr(_first_key(slot), "interpolation", "CONSTANT"),
    "with a breakdown": lambda slot: setattr(_first_key(slot), "type", "BREAKDOWN"),
    "with a modifier": lambda slot: slot.curves()[5].modifiers.new("NOISE"),
    "extrapolated": lambda slot: setattr(slot.curves()[5], "extrapolation", "LINEAR"),
    "on a track": _on_a_track,
    "in a list": _in_a_list,
}
AGAIN = {
    "smooth": (lambda: ops.smooth(), lambda: ops.smooth(strength=3)),
    "a stack": (
        lambda: ops.retime(speed=2),
        lambda: ops.retime(speed=2) if _is_edited() else ops.edit_step(settings='{"speed": 3}'),
    ),
    "a sequence": (lambda: ops.sequence(clips=[{"name": "Take"}]),) * 2,
}


def _is_edited():
    return recipes.why_no_stack(current(bpy.context.object), bpy.context.object)


@pytest.mark.parametrize("tool", AGAIN)
@pytest.mark.parametrize("keep", KEEPING)
def test_a_kept_result_stays(keep, tool):
    armature, (first, again) = add(performance("wave").cut(0, 40)), AGAIN[tool]
    first()
    kept = current(armature)
    KEEPING[keep](kept)
    name, identity, keys = kept.name, kept.action.session_uid, keys_of(kept.action, armature)
    again()
    assert bpy.data.actions[name].session_uid == identity != current(armature).action.session_uid
    assert keys_of(kept.action, armature) == keys and kept.action.use_fake_user


@pytest.mark.parametrize("tool", AGAIN)
def test_a_result_that_nobody_kept_goes(tool, tmp_path):
    add(performance("wave").cut(0, 40))
    AGAIN[tool][0]()
    names = bpy.data.actions.keys()
    save_and_reopen(tmp_path)
    AGAIN[tool][1]()
    assert bpy.data.actions.keys() == names


def test_smoothing_a_renamed_result_again_starts_from_the_source():
    armature = add(demo().motion.cut(0, 120))
    ops.smooth()
    once = played(armature)
    ops.smooth(strength=3)
    current(armature).action.name = "Hero"
    ops.smooth()
    assert distance(played(armature), once) < 1e-6


@pytest.mark.parametrize("job", ["clean_up", "smooth"])
def test_a_duplicate_is_worked_on_alone(job):
    original = add(demo().motion.cut(0, 300))
    getattr(ops, job)()
    before = played(original)
    copy = original.copy()
    bpy.context.scene.collection.objects.link(copy)
    bpy.context.view_layer.objects.active = copy
    getattr(ops, job)(strength=6)
    ops.edit_step(settings='{"strength": 8}')
    assert distance(played(original), before) == 0 and distance(played(copy), before) > 0.005


def behaviours(armature):
    return records.SEGMENTATION.get(current(armature)).behaviours


@pytest.mark.parametrize(
    "again",
    [ops.clean_up, lambda: ops.clean_up(strength=2), ops.segment, lambda: ops.segment(detail=1)],
)
def test_corrected_segments_stay(again):
    armature = add(demo().motion)
    ops.clean_up()
    ops.merge_segments(index=0)
    ops.rename_segment(index=2, label="Hello")
    before = behaviours(armature)
    again()
    after = behaviours(armature)
    assert after[0] == before[0] and after[1].cut == before[1].cut and before[2] in after
    assert len(strips(armature)) == len(after) >= 4


def test_corrections_go_when_asked():
    armature = add(demo().motion)
    ops.segment()
    found = behaviours(armature)
    ops.merge_segments(index=0)
    ops.segment(keep_corrections=False)
    assert behaviours(armature) == found


def test_a_released_files_segments_and_result_stay_under_the_main_button():
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED))
    bpy.context.view_layer.objects.active = armature = bpy.data.objects["Demo"]
    old, before = current(armature), behaviours(armature)
    keys, source = keys_of(old.action, armature), records.SOURCE.get(old)
    ops.clean_up(strength=2)
    assert behaviours(armature) == before and keys_of(old.action, armature) == keys
    assert records.SOURCE.get(current(armature)) == source  # and not smoothed twice


def test_writing_to_released_data_upgrades_all_of_it():
    bpy.ops.wm.open_mainfile(filepath=str(RELEASED))
    slot = current(bpy.data.objects["Demo"])
    fields = records.SEGMENTATION, records.CONTACTS, records.REPAIRS, records.SOURCE
    before = [field.get(slot) for field in fields]
    assert slot.action[records.PROPERTY]["version"] == 1
    records.ANALYSIS.set(slot, "NEIGHBOURS none")
    assert slot.action[records.PROPERTY]["version"] == schema.VERSION
    assert [field.get(slot) for field in fields] == before and all(before)


def test_reducing_a_motionless_take_keeps_its_length():
    pose = performance("wave").cut(20, 21)
    armature = add(pose.map(lambda values: np.repeat(values, 30, axis=0)))
    before = played(armature, [1, 30])
    ops.reduce_keys()
    assert current(armature).action.frame_range[:] == (1, 30)
    assert distance(played(armature, [1, 30]), before) < 1e-6


def test_a_tool_that_fails_while_writing_leaves_no_action(monkeypatch):
    def fail(*_):
        raise UserError("Late")

    add(performance("wave"))
    monkeypatch.setattr(results, "store_marks", fail)
    assert "Late" in refusal(ops.mirror)
