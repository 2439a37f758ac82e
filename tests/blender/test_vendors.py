"""Other programs' conventions, from the file through the main job and out again."""

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.bvh import reading
from smooth_and_segment.scene import takes
from support.stage import distance, ops, played, strips
from support.vendors import VENDORS, sample


def error(armature, given):
    """The furthest that Blender shows a joint from its true place, on every fifth frame."""
    expected = np.stack([given.heads[bone.name][::5] for bone in armature.pose.bones], axis=1)
    return distance(played(armature, range(1, len(given.bvh.values) + 1, 5))[:, :, 0], expected)


@pytest.mark.parametrize("vendor", VENDORS)
def test_a_vendors_file_is_cleaned_up_and_keeps_its_header(tmp_path, vendor):
    given = sample(vendor)
    ops.import_capture(filepath=str(given.save(tmp_path / "in.bvh")))
    armature = bpy.context.object
    assert error(armature, given) < 1e-3
    ops.clean_up()
    assert strips(armature) and error(armature, given) < 0.03
    assert given.roles.items() <= takes.current_take(armature).anatomy.roles().items()
    ops.export(filepath=str(tmp_path / "out.bvh"))
    before, after = (reading.read(tmp_path / name) for name in ("in.bvh", "out.bvh"))
    assert (after.joints, after.rate) == (before.joints, before.rate)
    assert after.values.shape == before.values.shape


@pytest.mark.parametrize("vendor", ["mocopi", "lafan1"])
def test_blenders_own_importer_reads_our_file_alike(tmp_path, vendor):
    given = sample(vendor)
    ops.import_capture(filepath=str(given.save(tmp_path / "in.bvh")))
    ops.export(filepath=str(tmp_path / "out.bvh"))
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "out.bvh"), global_scale=0.01)
    assert bpy.context.object.name == "out" and error(bpy.context.object, given) < 1e-3


def test_one_corrected_role_swaps_the_sides_until_it_is_cleared(tmp_path):
    ops.import_capture(filepath=str(sample("video").save(tmp_path / "in.bvh")))
    for bone, hand in (("RightHip", "RightWrist"), ("", "LeftWrist")):
        ops.set_role(role="LEFT_THIGH", bone=bone)
        assert takes.current_take(bpy.context.object).anatomy.roles()["left_hand"] == hand
