"""Arrays and VRM through the operators and the batch, judged by what Blender plays."""

import shutil

import bpy
import numpy as np
import pytest

from smooth_and_segment.algorithms.formats.arrays.smpl_figure import ORDERS
from smooth_and_segment.algorithms.formats.vrm import humanoid
from smooth_and_segment.benchmarks.meshes import body_of, deformed
from smooth_and_segment.operators.importing import DropCapture
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import records, takes
from smooth_and_segment.scene.armatures import select_only
from smooth_and_segment.workflows.library import folders
from smooth_and_segment.workflows.roles import anatomy_of
from support import arrays, control_rigs, readers, variants
from support.arrays import parameters, saved, smpl_joints, tracked
from support.captures import capture_path
from support.characters import degrees_apart, joints
from support.command import batch, report, statuses, write_take
from support.stage import add, distance, ops, performance, played, refusal, save_and_reopen
from support.vrm import packed, unpacked

POSES, TRANS = parameters()
SMPL = {"poses": POSES.reshape(-1, 156), "trans": TRANS, "mocap_framerate": 60}
WALK = performance("walk left").cut(30, 70)
LIMBS = {"thigh": "Thigh", "shin": "Shin", "foot": "Foot"}
LIMBS |= {"upper_arm": "UpperArm", "forearm": "Forearm", "hand": "Hand"}
ROLES = [f"{side}_{role}" for side in ("left", "right") for role in LIMBS]
BONES = [f"{bone}.{side}" for side in "LR" for bone in LIMBS.values()]


def imported(path, **arguments):
    ops.import_capture(filepath=str(path), **arguments)
    return bpy.context.object


def limbs(armature, frames=None):
    roles = anatomy_of(armature).roles()
    return joints(armature, played(armature, frames), *(roles[role] for role in ROLES))


def test_smpl_plays_with_its_hands_and_goes_through_the_main_job(tmp_path):
    armature = imported(saved(tmp_path, SMPL))
    assert "average proportions" in session().message and not session().warning
    assert bpy.context.scene.render.fps == 60
    assert (
        distance(joints(armature, played(armature), *ORDERS[52]), smpl_joints(POSES, TRANS)) < 1e-4
    )
    assert ops.clean_up(auto=True) == {"FINISHED"}


@pytest.mark.parametrize("layout", arrays.ORDERS)
def test_joint_positions_become_an_upright_armature(tmp_path, layout):
    true = tracked(layout)
    armature = imported(saved(tmp_path, 1000 * true @ arrays.Y_TO_Z), fps=25)
    assert takes.current_take(armature).timing.rate == 25
    assert "assumed" not in session().warning and not anatomy_of(armature).doubts()
    apart = limbs(armature) - true[:, [arrays.ORDERS[layout].index(bone) for bone in BONES]]
    assert np.linalg.norm(apart, axis=-1).mean() < 0.01


def test_the_layout_can_be_chosen_and_the_rate_is_assumed_aloud(tmp_path):
    path = saved(tmp_path, tracked("COCO")[:10])
    imported(path)
    assert "30 fps is assumed" in session().warning
    imported(path, joint_layout="H36M")
    assert "unlike a body" in session().warning


def test_refusals_leave_nothing_behind(tmp_path):
    for name in ("a.pkl", "b.PT"):
        (tmp_path / name).write_bytes(b"\x80\x04.")
        assert "numpy.savez" in refusal(ops.import_capture, filepath=str(tmp_path / name))
    assert "no motion" in refusal(ops.import_capture, filepath=str(saved(tmp_path, np.eye(4))))
    for name in ("a.npz", "a.npy", "a.vrma", "a.vrm"):
        (tmp_path / name).write_bytes(b"PK and then nothing of any sense")
        assert "damaged" in refusal(ops.import_capture, filepath=str(tmp_path / name))


def test_dropped_files_all_come_in_and_a_bad_one_is_named(tmp_path):
    paths = [
        saved(tmp_path, SMPL),
        saved(tmp_path, np.eye(4), "bad"),
        write_take(tmp_path / "a.bvh"),
    ]
    assert DropCapture.is_registered
    assert {path.suffix for path in paths} < set(DropCapture.bl_file_extensions.split(";"))
    files = [{"name": path.name} for path in paths]
    ops.import_capture(
        "INVOKE_DEFAULT", filepath=str(paths[0]), directory=str(tmp_path), files=files
    )
    assert sorted(bpy.data.objects.keys()) == ["a", "take"]
    assert session().message.startswith("Imported 2 files") and "bad.npy" in session().warning


@pytest.mark.parametrize(
    "make", [add, variants.like_mixamo, variants.in_modes, variants.with_busy_fingers]
)
def test_vrma_out_and_in(tmp_path, make):
    made = make(WALK)
    true = limbs(made if isinstance(made, bpy.types.Object) else add(made))
    ops.export(filepath=str(tmp_path / "walk.vrma"))
    assert not session().warning
    assert distance(limbs(imported(tmp_path / "walk.vrma")), true) < 1e-3


def test_vrma_of_a_control_rig(tmp_path):
    rig = control_rigs.three_chains()
    add(WALK)
    ops.retarget(target=rig.name)
    select_only([rig])
    true = control_rigs.joints(rig)[:, [list(control_rigs.JOINTS).index(bone) for bone in BONES]]
    ops.export(filepath=str(tmp_path / "walk.vrma"))
    assert distance(limbs(imported(tmp_path / "walk.vrma")), true) < 0.02


def test_vrma_holds_one_clip_and_says_what_it_cannot_hold(tmp_path):
    stretching = WALK.map(np.array)
    stretching.translations[:20, WALK.skeleton.names.index("Shin.L"), 1] = 0.3
    stretching.translations[:, 0, 2] = -1
    add(stretching, "Odd")
    add(WALK, "Walk")
    ops.export(filepath=str(tmp_path / "a.vrma"), clips=[{"name": "Walk"}, {"name": "Odd"}], fps=15)
    assert '.L" of "Odd" is up to' in session().warning and 'floor of "Odd"' in session().warning
    assert "Walk" not in session().warning
    assert takes.current_take(imported(tmp_path / "a_Walk.vrma")).timing.rate == 15


def as_version_1(content):
    """Facing +Z, with equal and misleading names."""
    bones = content["extensions"].pop("VRM")["humanoid"]["humanBones"]
    listed = {each["bone"]: {"node": each["node"]} for each in bones}
    content["extensions"]["VRMC_vrm"] = {"specVersion": "1.0", "humanoid": {"humanBones": listed}}
    content["extensionsUsed"] = content["extensionsRequired"] = ["KHR_materials_unlit", "VRMC_vrm"]
    for number, node in enumerate(content["nodes"]):
        node["name"] = ["Right arm", "é" * 50, "", "Head"][number % 4]
    for top in content["scenes"][0]["nodes"]:
        content["nodes"][top]["rotation"] = [0, 1, 0, 0]
    return content


@pytest.mark.parametrize("change", [lambda content: content, as_version_1], ids=["0.x", "1.0"])
def test_a_vrm_character_faces_front_has_its_roles_and_takes_a_walk(tmp_path, change):
    content, binary = unpacked(capture_path("characters/voxel.vrm"))
    imported(packed(tmp_path / "avatar.vrm", change(content), binary))
    avatar = save_and_reopen(tmp_path)
    rest, roles = limbs(avatar, [1])[0], anatomy_of(avatar).roles()
    assert not anatomy_of(avatar).doubts()
    assert rest[5, 0] > 0.4 and rest[0, 0] > 0 and abs(rest[0, 2] - 0.722) < 1e-3
    assert joints(avatar, played(avatar, [1]), roles["left_toe"])[0, 0, 1] < rest[2, 1] - 0.05
    meshes = body_of(avatar)[0]
    assert deformed(meshes, 1)[:, 0].max() > rest[5, 0]

    true = limbs(add(WALK))
    ops.retarget(target=avatar.name)
    found = limbs(avatar)
    assert degrees_apart(*(each[:, [3, 4, 5]] for each in (found, true))) < 3
    assert (found[-1, 0] - found[0, 0]) @ (true[-1, 0] - true[0, 0]) > 0
    assert abs(np.median([deformed(meshes, f)[:, 2].min() for f in range(1, 40, 4)])) < 0.01
    select_only([avatar])
    ops.export(filepath=str(tmp_path / "walk.vrma"))
    assert distance(limbs(imported(tmp_path / "walk.vrma")), found) < 1e-3


def test_pixivs_player_shows_what_blender_showed(tmp_path):
    avatar = imported(path := capture_path("characters/voxel.vrm"))
    true = limbs(add(WALK))
    ops.export(filepath=str(tmp_path / "other.vrma"))
    found = readers.three_vrm(path, tmp_path / "other.vrma")
    # The avatar's own limbs are a few degrees from straight.
    found = np.stack([found[humanoid.ROLES[role]] for role in ROLES], axis=1)
    assert degrees_apart(*(each[: len(found)].reshape(-1, 3, 3) for each in (found, true))) < 6
    ankles = found[:, [2, 8], 2].min(axis=1)
    assert abs(np.median(ankles) - limbs(avatar, [1])[0, 2, 2]) < 0.02

    ops.retarget(target=avatar.name)
    select_only([avatar])
    ops.export(filepath=str(tmp_path / "own.vrma"))
    found, bones = readers.three_vrm(path, tmp_path / "own.vrma"), records.HUMANOID.get(avatar)
    shown = joints(avatar, played(avatar)[:-1], *(bones[bone] for bone in found))
    assert len(found) == 43 and distance(np.stack([*found.values()], axis=1), shown) < 1e-4


def test_a_character_that_blender_cannot_read_leaves_nothing_behind(tmp_path):
    content, binary = unpacked(capture_path("characters/voxel.vrm"))
    path = packed(tmp_path / "avatar.vrm", content, binary[:5000])
    assert "avatar.vrm is damaged" in refusal(ops.import_capture, filepath=str(path))
    assert not bpy.data.meshes


def test_a_folder_of_arrays_in_the_batch(tmp_path):
    (shoot := tmp_path / "shoot").mkdir()
    saved(shoot, SMPL, "smpl")
    saved(shoot, tracked("H36M"), "joints")
    saved(shoot, {"betas": np.zeros(10)}, "shape")
    saved(shoot, np.array([{}]), "results")
    (shoot / "output.pkl").write_bytes(b"\x80\x04.")
    (shoot / "cut.npz").write_bytes((shoot / "smpl.npz").read_bytes()[:999])
    avatar, out = shutil.copy(capture_path("characters/voxel.vrm"), shoot), tmp_path / "out"
    flags = ["--steps", "smooth", "--format", "vrma", "--input-fps", 50, "--retarget", avatar]
    status, said = batch(shoot, "--out", out, *flags)
    assert (status, statuses(out)) == (1, {"smpl": "ok", "joints": "ok", "cut": "failed"}), said
    assert all(f"Passed over {name}" in said for name in ("shape.npz", "results.npy", "output.pkl"))
    assert "average proportions" in report(out / "smpl.json")["summary"]
    for name, rate in (("smpl", 60), ("joints", 50)):
        assert takes.current_take(imported(out / f"{name}.vrma")).timing.rate == rate

    status, said = batch(shoot / "shape.npz", shoot / "output.pkl", avatar, "--out", tmp_path / "b")
    assert status == 1
    assert all(cause in said for cause in ("holds no motion", "numpy.savez", "--retarget")), said


def test_real_smpl_stands_on_the_floor_on_a_character(tmp_path):
    character = capture_path("characters/unreal_names.glb")
    status, said = batch(capture_path("smpl"), "--auto", "--retarget", character, "--out", tmp_path)
    assert (status, len(statuses(tmp_path))) == (0, 6), said
    for name in statuses(tmp_path):
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / f"{name}.blend"))
        meshes, frames = body_of(bpy.context.object)[0], range(1, bpy.context.scene.frame_end, 6)
        lowest = np.array([deformed(meshes, frame)[:, 2].min() for frame in frames])
        assert lowest.min() > -0.015 and np.percentile(lowest, 70) < 0.01, name


def test_the_library_takes_arrays_that_are_motion(tmp_path):
    path = shutil.copy(capture_path("smpl/kick.npz"), tmp_path)
    saved(tmp_path, np.eye(4))
    records = folders.update(tmp_path, lambda fraction: None)
    assert [(str(path), bool(record.entry)) for path, record in records.items()] == [(path, True)]
