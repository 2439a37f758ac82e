"""Live Link Face's CSV onto a character."""

import json

import bpy
import numpy as np
import pytest

from smooth_and_segment.operators.running import session
from support import faces
from support.company import add_face, shape
from support.stage import add, ops, performance, refusal

RAMP = np.linspace(0.2, 1, 121)  # two seconds at 60 fps
KEYS = dict.fromkeys(("eyeBlink_L", "eyeBlink_R", "jawOpen"))
START = 14 * 3600 * 60 + 30


@pytest.fixture
def csv(tmp_path):
    curves = {"EyeBlinkLeft": RAMP, "EyeBlinkRight": 0 * RAMP, "JawOpen": RAMP, "TongueOut": RAMP}
    (path := tmp_path / "slate.csv").write_text(faces.live_link(curves, START))
    return str(path)


def character():
    armature = add(performance("wave"))
    return add_face(armature, KEYS), add_face(armature, {"JawOpen": None}, "Teeth")


def test_the_face_plays_on_every_mesh_in_the_bodys_seconds(csv):
    head, teeth = character()
    ops.import_face(filepath=csv)
    assert shape(head, "eyeBlink_L", [1, 31, 61]) == pytest.approx([0.2, 0.6, 1], abs=1e-5)
    assert shape(teeth, "JawOpen", [1.5]) == pytest.approx(RAMP[1], abs=1e-5)
    assert session().warning == 'No shape key for 1 column, such as "TongueOut"'


def test_timecode_offset_and_neutral_frame_and_importing_again_leaves_no_pile(csv):
    head, _ = character()
    ops.import_face(filepath=csv)
    ops.import_face(filepath=csv, timecode="13:59:59:30", offset=4, neutral_frame=1)
    assert shape(head, "jawOpen", [35, 65, 95]) == pytest.approx([0, 0.5, 1], abs=1e-5)
    assert len(bpy.data.actions) == 3 and not any(".0" in name for name in bpy.data.actions.keys())  # noqa: SIM118
    ops.import_face(filepath=csv, timecode="14:01:00:00")
    assert "outside the take" in session().warning


def test_a_face_goes_through_the_steps_that_its_body_has_had(csv):
    head, _ = character()
    ops.retime(speed=2)
    ops.mirror()
    for _ in range(2):
        ops.import_face(filepath=csv)
    assert shape(head, "eyeBlink_R", [16]) == pytest.approx(0.6, abs=1e-4)
    assert len(bpy.data.actions) == 3 + 2 * 2
    ops.edit_step(index=0, settings=json.dumps({"speed": 0.5}))
    assert shape(head, "eyeBlink_R", [61]) == pytest.approx(0.6, abs=1e-4)


def test_the_animators_own_face_is_kept(csv):
    head = add_face(None, {"jawOpen": RAMP})
    bpy.context.view_layer.objects.active = head
    ops.import_face(filepath=csv)
    assert bpy.data.actions["Head capture"].use_fake_user
    assert shape(head, "jawOpen", [25]) == pytest.approx(0.6, abs=1e-5)  # the scene has 24 fps


def test_an_imported_face_with_a_phones_uneven_clock_is_smoothed(tmp_path):
    rng = np.random.default_rng(0)
    truth, shut = faces.blinks(8, 60, rng)
    seen, lines = faces.noisy(truth, 0.03, rng), ["Timecode,EyeBlinkLeft"]
    ticks = 1 + np.arange(len(seen)) + rng.uniform(0, 0.3, len(seen)).round(3)
    lines += [f"{faces.timecode(at)},{value}" for at, value in zip(ticks, seen, strict=True)]
    (path := tmp_path / "phone.csv").write_text("\n".join(lines))
    head, _ = character()
    ops.import_face(filepath=str(path), timecode="00:00:00:00")
    ops.smooth(shape_keys=True)
    result = shape(head, "eyeBlink_L", 1 + ticks / 2)
    assert faces.left_of(result, seen, truth) < 0.45 and result[shut].min() > 0.99


def test_refusals(csv, tmp_path):
    armature = add(performance("wave"))
    assert "No shape keys" in refusal(ops.import_face, filepath=csv)
    add_face(armature, {"Smile": None})
    assert "rename the keys" in refusal(ops.import_face, filepath=csv)
    add_face(armature, KEYS, "Face")
    assert "cannot be read" in refusal(ops.import_face, filepath=str(tmp_path / "none.csv"))
    assert "no timecode" in refusal(ops.import_face, filepath=csv, timecode="noon")
    assert "check the timecode" in refusal(ops.import_face, filepath=csv, timecode="08:00:00:00")
    assert "from 1 to 121" in refusal(ops.import_face, filepath=csv, neutral_frame=500)
    (path := tmp_path / "percent.csv").write_text(faces.live_link({"JawOpen": 100 * RAMP}))
    assert "up to 100" in refusal(ops.import_face, filepath=str(path))
