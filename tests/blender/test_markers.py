"""Markers as the handle of the segmentation, and the edits in the panel."""

import bpy
import pytest

from smooth_and_segment.scene import keys, layout, records
from smooth_and_segment.scene.markers import BEHAVIOUR, CYCLE
from smooth_and_segment.workflows import analyses
from smooth_and_segment.workflows.results import sync_markers
from support.stage import (
    add,
    current,
    demo,
    distance,
    marker_list,
    ops,
    performance,
    played,
    refusal,
    save_and_reopen,
    strips,
)


@pytest.fixture
def armature():
    armature = add(demo().clean, "Demo")
    ops.segment()
    return armature


def behaviours(armature):
    return records.SEGMENTATION.get(current(armature)).behaviours


def labels(armature):
    return [each.label for each in behaviours(armature)]


def cuts():
    found = [m for m in bpy.context.scene.timeline_markers if m.name.startswith(BEHAVIOUR)]
    return sorted(found, key=lambda marker: marker.frame)


def test_segmenting_again_replaces_our_markers_alone(armature):
    ours = marker_list()
    assert len(cuts()) == 5 and sum(name == CYCLE for _, name in ours) > 10
    markers = bpy.context.scene.timeline_markers
    markers.new("Walk", frame=1)
    markers.new(CYCLE, frame=7).camera = bpy.data.objects.new("Cam", bpy.data.cameras.new("Cam"))
    cuts()[2].frame += 9
    ops.segment(keep_corrections=False)
    assert marker_list() == sorted([*ours, (1, "Walk"), (7, CYCLE)])


def test_a_dragged_marker_moves_the_cut_and_the_layout(armature):
    before, exact = played(armature), behaviours(armature)
    ops.build_nla()
    start = strips(armature)[1].frame_start
    cuts()[1].frame += 30
    assert sync_markers(armature) and not sync_markers(armature)
    moved = behaviours(armature)
    assert moved[1].cut == pytest.approx(exact[1].cut + 1, abs=0.02)
    assert moved[1].transition == exact[1].transition and moved[2:] == exact[2:]
    assert strips(armature)[1].frame_start == pytest.approx(start + 30, abs=1)
    assert distance(played(armature), before) < 1e-3


def test_deleted_and_renamed_markers_are_read_back_after_reopening(armature, tmp_path):
    before = labels(armature)
    markers = bpy.context.scene.timeline_markers
    markers.remove(cuts()[2])
    cuts()[1].name = BEHAVIOUR + 'Hop "1"'
    tick = max((m for m in markers if m.name == CYCLE), key=lambda marker: marker.frame)
    removed = (tick.frame, CYCLE)
    markers.remove(tick)
    armature = save_and_reopen(tmp_path)
    ops.build_nla()
    assert labels(armature) == [before[0], 'Hop "1"', *before[3:]]
    assert strips(armature)[1].name == 'Hop "1"' and removed not in marker_list()


def test_markers_follow_the_armature_and_keep_their_edits(armature):
    cuts()[1].frame += 20
    edited = cuts()[1].frame
    sync_markers(add(performance("wave"), "Other"))
    assert not marker_list()
    bpy.context.view_layer.objects.active = armature
    sync_markers(armature)
    assert cuts()[1].frame == edited


def test_rename_split_merge_and_transition(armature):
    ops.build_nla()
    ops.rename_segment(index=0, label="Stroll")
    assert (
        labels(armature)[::4] == ["Stroll", "Stroll"] and strips(armature)[4].name == "Stroll (2)"
    )
    ops.rename_segment(index=4, label="Leave", whole_class=False)
    assert labels(armature)[::4] == ["Stroll", "Leave"]
    assert "does not fit" in refusal(ops.rename_segment, index=0, label=" ")
    bpy.context.scene.frame_set(100)
    ops.split_segment()
    assert cuts()[1].frame == 100 and len(strips(armature)) == 6
    ops.set_transition(index=1, length=1.0)
    assert strips(armature)[1].blend_in == 30
    ops.merge_segments(index=0)
    assert len(cuts()) == 5 and len(behaviours(armature)[0].cycles) >= 3
    assert "no next one" in refusal(ops.merge_segments, index=4)
    assert "no such behaviour" in refusal(ops.merge_segments, index=9)


def test_jump_and_preview(armature):
    scene = bpy.context.scene
    bpy.context.window_manager.smooth_segment.segment_index = 2
    assert cuts()[2].frame <= scene.frame_current < cuts()[2].frame + 45
    ops.preview_segment(index=3)
    assert scene.use_preview_range
    assert cuts()[3].frame <= scene.frame_preview_start < scene.frame_preview_end <= cuts()[4].frame


def test_the_detail_slider_cuts_again_from_the_cached_analysis(armature):
    key = records.ANALYSIS.get(current(armature))
    analysis, settings, counts = analyses.cached(key), bpy.context.scene.smooth_segment, []
    for detail in (-1, 0, 1):
        settings.detail = detail
        counts.append(len(cuts()))
    assert counts[0] <= counts[1] == 5 < counts[2] and analyses.cached(key) is analysis
    settings.detail, settings.behaviours = 0, 2
    assert len(set(labels(armature))) == 2
    settings.behaviours, settings.segment_method = 0, "PAPER"
    settings.detail = 0.1
    assert records.ANALYSIS.get(current(armature)).startswith("PAPER")


def test_markers_follow_moved_keys(armature):
    before = marker_list()
    for curve in current(armature).curves():
        keys.stretch(curve, 1, 0, 100)
    sync_markers(armature)
    assert marker_list() == [(frame + 100, name) for frame, name in before]


def test_a_layer_above_the_layout_stays_above_it(armature):
    ops.build_nla()
    tracks = armature.animation_data.nla_tracks
    tracks.new().name = "Layer"
    ops.merge_segments(index=0)
    assert tracks.keys() == [*layout.TRACKS[:2], "Layer"]
