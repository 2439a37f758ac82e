"""Every real BVH skeleton gets its roles, and the reported files their right results."""

from dataclasses import replace

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.body.trunk import span
from smooth_and_segment.algorithms.formats.bvh import reading, standing, writing
from smooth_and_segment.algorithms.motion.kinematics import forward
from support.captures import capture, capture_path
from support.real_roles import expected_roles

FOLDERS = ["actions", "exporters", "locomotion", "pairs", "reported", "styles", "takes"]


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_real_skeleton_is_right_and_sure(folder):
    paths = sorted(capture_path(folder).glob("*.bvh"))
    assert paths
    for path in paths:
        anatomy = find_anatomy(standing.read(path)[2])
        assert anatomy.roles() == expected_roles(path, anatomy.skeleton.names), path.name
        assert not anatomy.warnings(), path.name
        assert anatomy.is_biped == (path.stem != "dog") and 0.6 < anatomy.size < 1.5, path.name


@pytest.mark.parametrize("frames", [1, 2, 10])
def test_a_kinect_take_has_legs_however_little_it_shows(frames):
    motion = capture("reported/lunge.bvh")
    assert find_anatomy(motion.cut(0, frames)).roles() == find_anatomy(motion).roles()


@pytest.mark.parametrize("in_offset", [False, True])
@pytest.mark.parametrize("unit", [0.01, 0.0254 / 0.45])
@pytest.mark.parametrize("metres", [0, 3, 100])
def test_the_way_from_the_root_is_no_bone(tmp_path, metres, unit, in_offset):
    path = capture_path("reported/far_root.bvh")
    bvh, factor = reading.read(path), 0.01 / unit
    values = bvh.values.copy()
    values[:, 6:9] = (values[:, 6:9] + (0, 0, 100 * metres - values[0, 8])) * factor
    joints = [
        replace(
            j,
            offset=tuple(factor * np.array(j.offset)),
            end_site=j.end_site and tuple(factor * np.array(j.end_site)),
        )
        for j in bvh.joints
    ]
    if in_offset:
        joints[1] = replace(joints[1], offset=tuple(values[0, 6:9]))
    writing.write(replace(bvh, joints=tuple(joints), values=values), tmp_path / "far.bvh")
    motion = standing.read(tmp_path / "far.bvh")[2]
    anatomy, usual = find_anatomy(motion), capture("reported/far_root.bvh")
    assert anatomy.roles() == expected_roles(path, ()) and not anatomy.warnings()
    assert span(forward(motion), anatomy.legs[0]) == pytest.approx(0.84, abs=0.01)
    assert np.allclose(motion.skeleton.tips[2:], usual.skeleton.tips[2:], atol=1e-3)
    assert np.abs(motion.skeleton.tips).max() < 1.2
