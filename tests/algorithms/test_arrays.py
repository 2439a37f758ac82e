"""SMPL parameters and joint positions in .npy and .npz files."""

import io
import itertools
import pickle
import tracemalloc
import zipfile
from collections import Counter
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.formats.arrays import contents
from smooth_and_segment.algorithms.formats.arrays.smpl_figure import ORDERS
from smooth_and_segment.algorithms.formats.arrays.stored import NoMotion
from smooth_and_segment.algorithms.formats.capture import Capture
from smooth_and_segment.algorithms.formats.settings import Reading
from smooth_and_segment.algorithms.motion import gaps, rotations
from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.algorithms.motion.kinematics import forward
from support import arrays
from support.arrays import Y_TO_Z, parameters, rodrigues, saved, smpl_joints, tracked, turned
from support.captures import capture_path
from support.fuzzing import damaged

POSES, TRANS = parameters()
TRUE = smpl_joints(POSES, TRANS)
FRAMES = len(POSES)
CAMERA = np.diag([1.0, -1, -1])  # from Y up to Y down


def read(path, **said):
    return contents.read(path, Reading(**said))


def joints_of(capture, count=22, person=0):
    motion = capture.performers[person].motion
    return forward(motion).heads[:, [motion.skeleton.names.index(n) for n in ORDERS[52][:count]]]


def flat(values):
    return values.reshape(len(values), -1)


def variants():
    """Each one's content, and the joints that it holds."""
    z_poses, z_trans = turned(POSES, TRANS, Y_TO_Z)
    c_poses, c_trans = turned(POSES, TRANS, CAMERA)
    root, body, hands = POSES[:, 0], POSES[:, 1:22], POSES[:, 22:]
    face, matrices = np.full((FRAMES, 3, 3), 0.1), rodrigues(POSES)
    smpl = np.hstack([POSES[:, :22], face[:, :2]])
    split = {"global_orient": root, "body_pose": flat(body), "transl": TRANS}
    quats = rotations.from_rotvec(POSES)
    return {
        "AMASS": (
            {"poses": flat(z_poses), "trans": z_trans, "gender": "male", "betas": [0] * 16},
            52,
        ),
        "AMASS, SMPL-X": (
            {
                "poses": flat(np.hstack([z_poses[:, :22], face, hands])),
                "trans": z_trans,
                "root_orient": z_poses[:, 0],
                "pose_body": flat(body),
                "pose_hand": flat(hands),
                "marker_meta": {"is": "pickled"},
            },
            52,
        ),
        "AMASS, in parts": (
            {
                "root_orient": root,
                "pose_body": flat(body),
                "pose_hand": flat(hands),
                "trans": TRANS,
            },
            52,
        ),
        "smplx": (split | {"left_hand_pose": hands[:, :15], "right_hand_pose": hands[:, 15:]}, 52),
        "hands as components": (split | {"left_hand_pose": np.ones((FRAMES, 12))}, 22),
        "GVHMR": (
            {f"smpl_params_global.{key}": value for key, value in split.items()}
            | {f"smpl_params_incam.{key}": value + 1 for key, value in split.items()},
            22,
        ),
        "WHAM": (
            {"pose": flat(c_poses[:, :24]), "trans": c_trans + 3}
            | {"pose_world": flat(smpl), "trans_world": TRANS},
            22,
        ),
        "4DHumans": (
            split | {"global_orient": matrices[:, :1], "body_pose": rodrigues(smpl[:, 1:])},
            22,
        ),
        "EasyMocap": (
            {"poses": np.pad(flat(body), ((0, 0), (3, 21))), "Rh": root, "Th": TRANS},
            22,
        ),
        "HY-Motion": ({"poses": flat(POSES), "Rh": root, "trans": TRANS}, 52),
        "AIST++": ({"smpl_poses": flat(smpl), "smpl_trans": TRANS * 93, "smpl_scaling": [93]}, 22),
        "Motion-X": (
            np.hstack([flat(POSES), np.ones((FRAMES, 153)), TRANS, np.ones((FRAMES, 10))]),
            52,
        ),
        "a batch of one": ({"poses": POSES[None], "trans": TRANS[None]}, 52),
        "columns interleaved": (
            {"rot6d": matrices[..., :2].reshape(-1, 52, 6), "transl": TRANS},
            52,
        ),
        "rows in turn": ({"rot6d": flat(matrices[..., :2, :]), "transl": TRANS}, 52),
        "columns in turn": (
            {"poses": flat(matrices.swapaxes(2, 3)[..., :2, :]), "trans": TRANS},
            52,
        ),
        "w first": ({"poses": quats, "trans": TRANS}, 52),
        "w last": ({"poses": -np.roll(quats, -1, axis=2), "trans": TRANS}, 52),
        "Fortran, big-endian": (
            {"poses": np.asfortranarray(flat(POSES).astype(">f4")), "trans": TRANS},
            52,
        ),
    }


VARIANTS = variants()


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_way_to_save_parameters_gives_the_same_poses(tmp_path, variant):
    content, count = VARIANTS[variant]
    capture = read(saved(tmp_path, content))
    assert np.abs(joints_of(capture, count) - TRUE[:, :count]).max() < 1e-5
    said = " ".join(capture.warnings)
    assert "average proportions" in capture.note
    assert ("are left out" in said) == (variant in ("hands as components", "EasyMocap"))


def test_the_figure_shows_its_roles_without_being_told(tmp_path):
    performer = read(saved(tmp_path, VARIANTS["AMASS, SMPL-X"][0])).performers[0]
    anatomy = find_anatomy(performer.motion)
    assert anatomy.roles() == performer.roles and not anatomy.doubts()


@pytest.mark.parametrize("matrix", [np.eye(3), CAMERA])
def test_a_body_far_from_any_floor_is_put_on_one(tmp_path, matrix):
    poses, trans = turned(POSES, TRANS + np.array([0, 0.35, -3]), matrix)
    path = saved(tmp_path, {"poses": poses, "trans": trans})
    found = joints_of(read(path))
    assert np.ptp(found - TRUE[:, :22], axis=(0, 1)).max() < 1e-6
    assert 0 < np.median(found[:, [10, 11], 2].min(axis=1)) < 0.06
    assert np.allclose(joints_of(read(path, life_size=False))[:, 0], trans)


@pytest.mark.parametrize("matrix", [np.eye(3), Y_TO_Z])
@pytest.mark.parametrize("heading", range(4))
def test_a_body_that_lies_or_stands_on_its_hands_stays_so(tmp_path, matrix, heading):
    about_y = rodrigues(np.array([0, heading * np.pi / 2, 0]))
    for pitch, height in ((-np.pi / 2, 0.12), (np.pi, 0.68)):
        poses = np.zeros_like(POSES)
        poses[:, 0, 0] = pitch
        poses, trans = turned(poses, np.tile((0, height, 0), (FRAMES, 1)), about_y)
        content = dict(zip(("poses", "trans"), turned(poses, trans, matrix), strict=True))
        found = joints_of(read(saved(tmp_path, content)))
        assert np.abs(found - smpl_joints(poses, trans)[:, :22]).max() < 1e-6


def test_the_rate_is_the_files_or_the_users_or_assumed_with_a_warning(tmp_path):
    content = VARIANTS["AMASS"][0]
    for more, said, rate, is_assumed in (
        ({"mocap_framerate": 120}, 25, 120, False),
        ({"mocap_frame_rate": np.float32(59.94)}, 0, 59.94, False),
        ({"fps": [24]}, 0, 24, False),
        ({}, 25, 25, False),
        ({}, 0, 30, True),
    ):
        capture = read(saved(tmp_path, content | more), rate=said)
        assert capture.performers[0].motion.rate == rate
        assert ("is assumed" in "".join(capture.warnings)) == is_assumed
    assert read(saved(tmp_path, tracked("HUMANML3D"))).rate == 20


def test_several_people_and_lost_samples_and_bare_poses(tmp_path):
    other = parameters(seed=1)
    poses, trans = np.stack([POSES, other[0]]), np.stack([TRANS, other[1]])
    for order in ((0, 1), (1, 0)):
        content = {"poses": poses.swapaxes(0, order[0]), "trans": trans.swapaxes(0, order[0])}
        found = joints_of(read(saved(tmp_path, content)), person=1)
        assert np.allclose(found, smpl_joints(*other)[:, :22])
    poses[0, 3, 18], poses[0, 5, 0] = np.nan, 1e30
    motion = read(saved(tmp_path, {"poses": poses[0], "trans": TRANS})).performers[0].motion
    assert np.argwhere(gaps.invalid(motion)).tolist() == [[3, 19], [5, 1]]
    bare = read(saved(tmp_path, POSES[:, :24]))
    assert "no travel" in bare.warnings[-1]
    assert np.ptp(joints_of(bare) - TRUE[:, :22], axis=1).max() < 1e-6


def test_real_parameters_stand_upright_where_the_file_says():
    for path in sorted(capture_path("smpl").glob("*.npz")):
        capture = read(path)
        found = joints_of(capture)
        assert capture.performers[0].motion.rate == 30
        assert np.allclose(found[:, 0], np.load(path)["trans"], atol=1e-6)
        assert found[0, 15, 2] > 1.3 and abs(found[0, [10, 11], 2].min()) < 0.15


def upright(tracks):
    return rotations.rotate(rotations.between(np.array(tracks.up), np.eye(3)[2]), tracks.positions)


def same_but_for_heading(found, true):
    """The largest error after the best turn about Z."""
    flat_found, flat_true = (each[..., 0] + 1j * each[..., 1] for each in (found, true))
    turn = np.exp(1j * np.angle((flat_true * flat_found.conj()).sum()))
    return max(np.abs(flat_found * turn - flat_true).max(), np.abs(found - true)[..., 2].max())


@given(
    layout=st.sampled_from(sorted(arrays.ORDERS)),
    order=st.permutations(range(3)),
    signs=st.tuples(*[st.sampled_from([1, -1])] * 3),
    unit=st.sampled_from([1, 100, 1000]),
    script=st.sampled_from(["walk", "squat", "wave"]),
)
def test_joints_come_out_the_same_along_any_axes(tmp_path, layout, order, signs, unit, script):
    true, axes = tracked(layout, script), np.eye(3)[order] * signs
    tracks = read(saved(tmp_path, true @ axes * unit), rate=30)
    assert same_but_for_heading(upright(tracks), true) < 1e-6
    assert len(tracks.warnings) == (np.linalg.det(axes) < 0)


@pytest.mark.parametrize("layout", arrays.ORDERS)
def test_each_layout_is_found_and_named_in_every_shape(tmp_path, layout):
    true = tracked(layout)
    noisy = true + np.random.default_rng(0).normal(0, 0.02, true.shape)
    with_confidence = np.pad(noisy, ((0, 0), (0, 0), (0, 1)), constant_values=0.9)
    forms = [noisy, flat(noisy), noisy[None], np.moveaxis(noisy, 0, 2)[None], with_confidence]
    forms += [
        {"keypoints_2d": with_confidence * (500, 500, 0, 1), "whatever": noisy},
        {"pose": noisy},
    ]
    for content in forms:
        tracks = read(saved(tmp_path, content))
        assert np.allclose(tracks.positions, noisy)
        named = dict(zip(arrays.ORDERS[layout], tracks.names, strict=True))
        for (bone, joint), (end, side) in itertools.product(
            {"Thigh": "hip", "Foot": "ankle", "UpperArm": "shoulder", "Hand": "wrist"}.items(),
            {"L": "left", "R": "right"}.items(),
        ):
            assert named[f"{bone}.{end}"] == f"{side}_{joint}"


def test_zeros_are_gaps_but_for_a_pelvis_that_is_the_origin(tmp_path):
    values = tracked("H36M") - tracked("H36M")[:, :1]
    values[4], values[7, 3] = 0, 0
    tracks = read(saved(tmp_path, values))
    assert "no travel" in tracks.warnings[-1]
    lost = np.isnan(tracks.positions[..., 0])
    assert lost.sum() == 18 and lost[4].all() and lost[7, 3]


def test_a_body_measured_from_its_hips_is_not_taken_to_lie_at_their_depth(tmp_path):
    values = tracked("H36M", "wave") - tracked("H36M", "wave")[:, :1]
    assert read(saved(tmp_path, values[..., [0, 2, 1]] * (-1, -1, -1))).up == (0, -1, 0)


def test_freemocaps_whole_array_and_a_size_of_no_unit(tmp_path):
    values = np.pad(tracked("MEDIAPIPE"), ((0, 0), (0, 510), (0, 0)), constant_values=np.nan)
    tracks = read(saved(tmp_path, values * 3.3), rate=30)
    assert np.abs(tracks.positions - values[:, :33]).max() < 0.08
    assert "no known unit" in tracks.warnings[0] and "543" in tracks.warnings[1]


def test_humanml3ds_features_give_their_joints(tmp_path):
    true = tracked("HUMANML3D", "walk left") @ Y_TO_Z
    true = true - true[0, 0] * (1, 0, 1)
    half = 0.02 * np.arange(len(true))
    facing = rodrigues(2 * half[:, None] * (0, 1, 0))
    local = np.einsum("fij,fnj->fni", facing, true - true[:, :1] * (1, 0, 1))[:-1]
    steps = np.einsum("fij,fj->fi", facing[1:], np.diff(true[:, 0], axis=0))
    known = np.column_stack([np.diff(half), steps[:, [0, 2]], true[:-1, 0, 1], flat(local[:, 1:])])
    tracks = read(saved(tmp_path, np.pad(known, ((0, 0), (0, 196)))))
    assert np.allclose(tracks.positions, true[:-1]) and tracks.up == (0, 1, 0)


def test_a_layout_is_asked_for_where_two_fit_and_obeyed_where_none_does(tmp_path, monkeypatch):
    path = saved(tmp_path, tracked("COCO"))
    assert contents.survey(path, Reading()) == (30, False)
    forced = read(path, layout="H36M", rate=30)
    assert forced.names[0] == "pelvis" and "unlike a body" in forced.warnings[0]
    monkeypatch.setattr(contents, "WORST_BODY", 9)
    monkeypatch.setattr(contents, "CLEARLY_BETTER", 9)
    assert contents.survey(path, Reading()) == (30, True)
    with pytest.raises(UserError, match=r"COCO or Human3\.6M: choose its Layout"):
        read(path)
    assert read(path, layout="COCO").names[0] == "nose"


def test_other_arrays_are_no_motion(tmp_path):
    random = np.random.default_rng(0)
    pixels = tracked("COCO")[..., [0, 2, 1]] * (300, -300, 0) + random.uniform(0, 1, (60, 17, 3))
    others = [np.arange(10), np.zeros((50, 22, 3)), np.array("text"), np.zeros((0, 17, 3)), pixels]
    others += [random.normal(size=shape) for shape in ((50, 17, 3), (9, 24, 3), (99, 72), (263,))]
    others += [{}, {"betas": np.zeros(10)}, {"poses": np.zeros((9, 4, 4))}, {"w": np.eye(33)}]
    for content in others:
        with pytest.raises(NoMotion, match="holds no motion"):
            contents.survey(saved(tmp_path, content), Reading())


def test_the_truths_beside_real_captures_are_no_motion():
    paths = sorted(capture_path("pairs").glob("*.npz"))
    for path in paths[:3] + paths[-3:]:
        with pytest.raises(NoMotion):
            contents.survey(path, Reading())


class Planted:
    """Unpickling it leaves a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_nothing_is_unpickled(tmp_path):
    planted = np.array([Planted(tmp_path / "ran")])
    (renamed := tmp_path / "renamed.npy").write_bytes(pickle.dumps(planted))
    with zipfile.ZipFile(torch := tmp_path / "torch.npz", "w") as archive:
        archive.writestr("archive/data.pkl", renamed.read_bytes())
    for path in (saved(tmp_path, planted), saved(tmp_path, {"poses": planted}), renamed, torch):
        with pytest.raises(NoMotion, match=r"pickle.*numpy\.savez"):
            read(path)
    assert read(saved(tmp_path, VARIANTS["AMASS"][0] | {"fps": planted})).performers
    assert not (tmp_path / "ran").exists()


def header(shape, descr="<f8"):
    described = {"descr": descr, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), described)
    return file.getvalue()


def test_what_is_too_large_is_refused_before_memory_is_taken(tmp_path):
    def packed(name, content, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / name, "w", method) as archive:
            archive.writestr("poses.npy", content)
        return tmp_path / name

    (lying := tmp_path / "lying.npy").write_bytes(header((10**9, 17, 3)))
    with (long := tmp_path / "long.npy").open("wb") as file:
        file.truncate(file.write(header((1_100_000, 17, 3), "i1")) + 1_100_000 * 51)
    cases = {
        packed("bomb.npz", header((50_000, 72)) + bytes(50_000 * 72 * 8)): "unpacks from",
        packed("header.npz", b"\x93NUMPY\2\0\xff\xff\xff\x7f" + bytes(10**7)): "damaged",
        packed("bzip.npz", header((9, 72)) + bytes(9999), zipfile.ZIP_BZIP2): "not packed as",
        lying: "cut off",
        long: "1,100,000 frames",
    }
    tracemalloc.start()
    try:
        for path, cause in cases.items():
            with pytest.raises(UserError, match=cause) as refusal:
                read(path)
            assert not isinstance(refusal.value, NoMotion)
        assert tracemalloc.get_traced_memory()[1] < 2e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"poses": POSES, "trans": TRANS[:-1]}, "differ in length"),
        ({"poses": POSES[0].ravel(), "trans": TRANS[0]}, "only one frame"),
        ({"body_pose": POSES[:, 1:22], "trans": TRANS}, "global_orient"),
        ({"poses": POSES * np.nan, "trans": TRANS}, "only NaN"),
        ({"poses": POSES, "trans": TRANS, "fps": -3}, "rate of -3"),
    ],
)
def test_faults_are_named(tmp_path, content, cause):
    with pytest.raises(UserError, match=cause):
        read(saved(tmp_path, content))


def is_read(path):
    with suppress(UserError):
        found = read(path)
        if isinstance(found, Capture):
            return not np.isinf(joints_of(found)).any()
        return not np.isinf(found.positions).any()
    return None


def test_damaged_files_are_read_or_refused(tmp_path):
    """An .npz has checksums, so its arrays are also damaged before they are packed."""
    joints = saved(tmp_path, tracked("COCO")[:6].astype("f4")).read_bytes()
    whole = saved(tmp_path, {"poses": POSES[:3], "trans": TRANS[:3], "fps": 30}).read_bytes()
    path, outcomes = tmp_path / "take.npz", Counter()
    for seed in range(400):
        for content in (damaged(joints, seed, 128), damaged(whole, seed)):
            path.write_bytes(content)
            outcomes[is_read(path)] += 1
        with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(path, "w") as new:
            for number, name in enumerate(old.namelist()):
                content = old.read(name)
                new.writestr(name, damaged(content, seed) if seed // 3 % 3 == number else content)
        outcomes[is_read(path)] += 1
    assert outcomes[True] > 100 and outcomes[None] > 100 and not outcomes[False]


def test_arrays_of_any_shape_and_key_are_read_or_refused(tmp_path):
    random, outcomes = np.random.default_rng(0), Counter()
    keys = ["poses", "body_pose", "global_orient", "trans", "fps", "pose_hand", "joints", "scaling"]
    sizes = [0, 1, 1, 2, 3, 3, 3, 4, 5, 5, 6, 17, 22, 24, 63, 72, 87, 263, 322]
    for _ in range(400):
        content = {"poses": POSES[:5], "trans": TRANS[:5]} if random.random() < 0.5 else {}
        for key in random.choice(keys, 2):
            shape = random.choice(sizes[:14], random.integers(3)).tolist()
            shape += random.choice(sizes, random.integers(2)).tolist()
            values = random.normal(size=shape) * random.choice([0, 1e-310, 1, 1e300, np.nan])
            content[key] = (
                values
                if random.random() < 0.8
                else np.ones(shape, random.choice([*"?uU"]).replace("u", "u1"))
            )
        outcomes[is_read(saved(tmp_path, content))] += 1
    assert outcomes[True] > 20 and outcomes[None] > 20 and not outcomes[False]
