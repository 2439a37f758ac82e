"""What a release offered or stored keeps working. Each folder in tests/released is one release."""

import io
import json
import re
import tarfile
from dataclasses import asdict
from pathlib import Path

import bpy
import numpy as np
import pytest

from smooth_and_segment.cli import reports
from smooth_and_segment.operators.running import session
from smooth_and_segment.scene import records
from smooth_and_segment.workflows.crowd.training import NETWORK
from smooth_and_segment.workflows.library.folders import INDEX, VERSION
from smooth_and_segment.workflows.locomotion.examples import COVERAGE
from smooth_and_segment.workflows.presets import read_preset
from smooth_and_segment.workflows.retargeting.maps import read_map
from support.characters import joints
from support.command import batch, report
from support.company import shape
from support.stage import add, current, distance, marker_list, ops, performance, played, strips
from support.surface import properties, stored_settings, surface

ROOT = Path(__file__).parents[2]
RELEASES = sorted((ROOT / "tests" / "released").iterdir())
every_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_this_version_has_its_folder():
    assert reports.version() in [folder.name for folder in RELEASES]


@every_release
def test_operators_arguments_and_flags_are_still_there(release):
    promised = (release / "surface.txt").read_text(encoding="utf-8").splitlines()
    assert len(promised) > 100 and not set(promised) - set(surface())


@every_release
def test_a_blend_opens_whole_and_the_tools_carry_on(release):
    expected = json.loads((release / "demo.expected.json").read_bytes())
    bpy.ops.wm.open_mainfile(filepath=str(release / "demo.blend"))
    armature = bpy.data.objects["Demo"]
    take = current(armature)
    assert distance(played(armature, expected["frames"])[:, :, 0], expected["heads"]) < 1e-3
    assert [list(each) for each in marker_list()] == expected["markers"]
    assert [b.label for b in records.SEGMENTATION.get(take).behaviours] == expected["labels"]
    assert len(records.REPAIRS.get(take)) == expected["repairs"]
    assert all(records.CONTACTS.get(take).spans)
    assert records.SOURCE.get(take).name == "Demo"
    assert records.ROLES.get(armature) == {"head": "Head"}
    assert len(expected["settings"]) > 50
    assert expected["settings"].items() <= stored_settings().items()

    ops.merge_segments(index=0)
    assert len(strips(armature)) == len(expected["labels"]) - 1
    bpy.context.view_layer.objects.active = sequenced = bpy.data.objects["Sequence"]
    before = played(sequenced, range(1, 60, 6))
    ops.realign()
    assert np.allclose(played(sequenced, range(1, 60, 6)), before, atol=0.01)


@every_release
def test_the_other_tools_find_what_they_stored(release):
    bpy.ops.wm.open_mainfile(filepath=str(release / "demo.blend"))
    bpy.context.view_layer.objects.active = walker = bpy.data.objects["Walker"]
    assert COVERAGE.get(walker).steps and len(NETWORK.get(bpy.context.scene).curve) == 2
    ops.bind_crowd()
    assert len(bpy.data.collections["Crowd"].objects) == 2
    before = played(walker, range(1, 40))
    ops.solve_markers(collection="Markers")
    assert distance(played(walker, range(1, 40))[:, :, 0], before[:, :, 0]) < 0.03
    ops.solve_goals()
    assert joints(walker, played(walker, range(1, 40)), "Head")[..., 2].max() < 1.46
    ops.bake_verb()
    assert current(walker).name == "Verb"


@every_release
def test_a_preset_and_a_report_are_read_whole(release, tmp_path):
    stored = json.loads((release / "preset.json").read_bytes())["settings"]
    assert read_preset(release / "preset.json") == stored
    old = reports.read(release / "report.json")
    assert batch("--demo", "--out", tmp_path, "--preset", release / "preset.json")[0] == 0
    new = report(tmp_path / "demo.json")
    assert old.keys() <= new.keys() and old["segments"][0].keys() <= new["segments"][0].keys()


@every_release
def test_a_bone_map_is_read_whole(release):
    stored = json.loads((release / "bone_map.json").read_bytes())
    bones, adjustments = read_map(release / "bone_map.json")
    assert bones == stored["bones"] and len(bones) == 2
    assert (
        stored.get("adjustments", {}).items() <= json.loads(json.dumps(asdict(adjustments))).items()
    )


@every_release
def test_an_indexed_folder_is_searched_and_only_an_older_index_is_made_anew(release, tmp_path):
    def index():
        return {path: path.read_bytes() for path in (tmp_path / "library" / INDEX).iterdir()}

    with tarfile.open(release / "library.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    before = index()
    add(performance("wave").cut(0, 85))
    ops.find_similar(folder=str(tmp_path / "library"), frame_start=10, frame_end=70)
    assert Path(session().hits[0].file).name == "wave.bvh" and not session().warning
    assert index().keys() == before.keys()
    assert (index() == before) == (np.load(io.BytesIO(before[min(before)]))["stamp"][0] == VERSION)


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda folder: folder.name)
def test_a_performance_plays_as_saved_and_its_stack_runs_again(release):
    expected = json.loads((release / "performance.expected.json").read_bytes())
    bpy.ops.wm.open_mainfile(filepath=str(release / "performance.blend"))
    for frames, tolerance in (([1, 11, 21], 1e-3), ([1, 21, 41], 0.03)):
        for name, heads in expected.items():
            assert distance(played(bpy.data.objects[name], frames)[:, :, 0], heads) < tolerance
        assert shape(bpy.data.objects["Face"], "clock", frames) == pytest.approx(
            [0, 0.5, 1], abs=0.02
        )
        ops.edit_step(index=1, enabled=False)


def test_every_control_has_a_tooltip():
    def bare(struct):
        for each in properties(struct):
            if each.type == "POINTER" and each.fixed_type.base.identifier == "PropertyGroup":
                yield from bare(each.fixed_type)
            elif not (each.description or each.is_hidden or each.type == "COLLECTION"):
                yield f"{struct.identifier}.{each.identifier}"

    tools = [getattr(ops, name).get_rna_type() for name in dir(ops)]
    assert all(len(tool.description) > 15 for tool in tools)
    structs = (*tools, bpy.context.scene.smooth_segment.bl_rna)
    found = {name for struct in structs for name in bare(struct)}
    assert not {name for name in found if not name.endswith((".name", ".filepath"))}


def test_the_scripting_page_names_every_operator_and_its_examples_run(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "scripting.md").read_text(encoding="utf-8")
    operators = {line for line in surface() if line.isidentifier()}
    assert sorted(operators - set(re.findall(r"`(\w+)[(`]", page))) == []
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples), {})
    assert {"clips.glb", "crowd.blend"} <= {path.name for path in tmp_path.iterdir()}
