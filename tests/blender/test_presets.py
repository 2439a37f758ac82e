"""Options have one definition, and presets are data."""

import json

import bpy
import pytest

from smooth_and_segment.algorithms.motion.errors import UserError
from smooth_and_segment.operators import options, presets
from smooth_and_segment.workflows.files import safe_names
from smooth_and_segment.workflows.presets import preset_names, read_preset, write_preset
from smooth_and_segment.workflows.settings import DEFAULTS, PANEL_DEFAULTS, settings_from
from support.stage import ops, refusal


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    assert presets.folder().is_relative_to(tmp_path)
    return presets.folder()


def panel():
    return bpy.context.scene.smooth_segment


def test_the_panel_starts_with_the_defaults():
    shown = {name: getattr(panel(), name) for name in DEFAULTS if hasattr(panel(), name)}
    assert len(shown) > 20 and shown == pytest.approx(
        {name: PANEL_DEFAULTS[name] for name in shown}
    )
    panel().tolerance = 0.25
    assert options.job_settings(panel(), "reduce_keys").of_step("reduce_keys") == {
        "tolerance": 0.25
    }


def test_values_reach_their_settings():
    values = {"strength_head": 0.5, "retime_speed": 2, "segment_method": "paper", "behaviours": 3}
    settings = settings_from(values)
    assert settings.of_step("smooth")["strength_head"] == 0.5
    assert settings.of_step("retime")["speed"] == 2
    assert (settings.segment_method.name, settings.segmenting.behaviours) == ("PAPER", 3)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("strength", value) for value in (-1, 11, float("nan"), 10**400, "2", True, None, [1])),
        *(("behaviours", 2.5), ("repair", 1), ("smooth_method", "magic"), ("strenght", 1)),
    ],
    ids=lambda value: str(value)[:15],
)
def test_a_wrong_value_is_refused_by_name(tmp_path, name, value):
    (path := tmp_path / "a.json").write_text(json.dumps({"version": 1, "settings": {name: value}}))
    for attempt in (lambda: settings_from({name: value}), lambda: read_preset(path)):
        with pytest.raises(UserError, match=f'"{name}"'):
            attempt()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("import os", "line 1, is not valid JSON"),
        ("[" * 50_000, "not valid JSON"),
        ('{"strength": 2}', "not a preset"),
        ('{"version": 1, "settings": []}', "not a preset"),
        ('{"version": 2, "settings": {}}', "newer"),
    ],
    ids=lambda value: value[:15],
)
def test_what_is_no_preset_is_refused(tmp_path, text, message):
    (path := tmp_path / "a.json").write_text(text)
    with pytest.raises(UserError, match=message):
        read_preset(path)


def test_a_preset_reads_back_also_after_notepad_has_saved_it(tmp_path):
    write_preset(path := tmp_path / "a.json", DEFAULTS)
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_preset(path) == DEFAULTS


@pytest.mark.parametrize("name", ["Suit 2.0", "../../up", "C:\\a", "NUL", "歩く" * 99, ".hidden"])
def test_the_panel_saves_loads_and_removes_a_preset(tmp_path, folder, name):
    panel().strength, panel().segment_method, panel().use_range = 2.3, "PAPER", True
    ops.save_preset(name=name)
    assert [path.parent for path in tmp_path.rglob("*") if path.is_file()] == [folder]
    (listed,) = preset_names(folder)
    ops.load_preset()
    assert (panel().strength, panel().segment_method) == (1, "NEIGHBOURS")
    panel().use_range = False
    ops.load_preset(name=listed)
    assert (panel().strength, panel().segment_method) == (pytest.approx(2.3), "PAPER")
    assert not panel().use_range
    ops.remove_preset(name=listed)
    assert preset_names(folder) == []


def test_a_damaged_or_missing_preset_changes_nothing(folder):
    folder.mkdir(parents=True)
    (folder / "bad.json").write_text('{"version": 1, "settings": {"strength": 3, "detail": 7}}')
    assert '"detail"' in refusal(ops.load_preset, name="bad") and panel().strength == 1
    assert "cannot be read" in refusal(ops.load_preset, name="none")
    assert "cannot be removed" in refusal(ops.remove_preset, name="none")
    assert "no name" in refusal(ops.save_preset, name=" ")


def test_names_of_files_differ_also_where_case_is_ignored():
    assert safe_names(["a/b", "A:B", "a_b 2", "", "con"]) == [
        "a_b",
        "A_B 2",
        "a_b 2 2",
        "_",
        "_con",
    ]
