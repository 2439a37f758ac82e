"""What a command is taken to mean, before any work is done."""

import json
import os
from pathlib import Path

import pytest

from smooth_and_segment.cli import arguments, flags, main, reports
from smooth_and_segment.cli.tasks import Task
from smooth_and_segment.workflows import settings
from smooth_and_segment.workflows.steps import smooth


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name, encoding="utf-8")


def tasks(words):
    return arguments.parse(flags.build_parser().parse_intermixed_args(words.split())).tasks


def names(words):
    return {task.name: task.source.relative_to(Path.cwd()).as_posix() for task in tasks(words)}


def preset(**values):
    Path("suit.json").write_text(json.dumps({"version": 1, "settings": values}))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "--demo"),
        ("a.bvh", "--out"),
        ("a.bvh --demo --out o", "either"),
        ("a.bvh --out o --steps smooth,polish", "polish"),
        ("a.bvh --out o --steps lock_feet --no-lock-feet", "No step"),
        ("a.bvh --out o --format usd", "usd"),
        ("a.bvh --out o --jobs 0", "--jobs"),
        ("a.bvh --out o --fps nan", "--fps"),
        ("a.bvh --out o --timeout inf", "--timeout"),
        ("a.bvh --out o --strength -1", "--strength"),
        ("a.bvh --out o --detail nan", "--detail"),
        ("a.bvh --out o --frame-start 9 --frame-end 3", "empty"),
        ("a.bvh --out o --sparkle", "--sparkle"),
        ("a.bvh --out o --preset none.json", "none.json"),
        ("a.bvh --out o --only b", "--list"),
        ("a.bvh --out a.bvh", "cannot be written"),
        ("a.bvh --out . --format bvh", "overwrite"),
        ("suit.bvh --out . --preset suit.json", "overwrite"),
        (". --out .", "another folder"),
        ("notes --out o", "no capture"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(words, cause, capsys):
    touch("a.bvh", "notes/readme.txt")
    preset()
    before = sorted(Path().rglob("*"))
    assert main.run(words.split()) == 2
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1
    assert sorted(Path().rglob("*")) == before


def test_folders_are_mirrored_without_hidden_files_or_earlier_results():
    touch("in/a.BVH", "in/day 1/b.take2.fbx", "in/._a.bvh", "in/.git/c.glb", "in/clean/a.blend")
    assert names("in in/a.BVH --out in/clean") == {
        "a": "in/a.BVH",
        "day 1/b.take2": "in/day 1/b.take2.fbx",
    }
    assert tasks("in --out in/clean")[1].output("json").name == "b.take2.json"


def test_inputs_of_one_stem_get_names_of_their_own():
    touch("x/a.bvh", "x/A.fbx", "x/b.bvh", "y/b.bvh", "y/b_x.bvh")
    expected = {
        "a_bvh": "x/a.bvh",
        "A_fbx": "x/A.fbx",
        "b_x_2": "x/b.bvh",
        "b_y": "y/b.bvh",
        "b_x": "y/b_x.bvh",
    }
    assert names("x y --out o") == names("y --out o x") == expected
    touch("z/x/b.bvh")
    assert names("x/b.bvh z/x/b.bvh --out o") == {"b_1": "x/b.bvh", "b_2": "z/x/b.bvh"}


def test_wildcards_work_without_a_shell():
    touch("a.bvh", "b.bvh", "c.fbx")
    assert list(names("*.bvh --out o")) == ["a", "b"]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_links_neither_loop_nor_hide_an_input_from_protection():
    touch("in/a.bvh")
    Path("in/again").symlink_to(Path("in").absolute())
    Path("alias").symlink_to(Path("in").absolute())
    assert list(names("in --out o")) == ["a"]
    assert main.run(["in/a.bvh", "--out", "alias", "--format", "bvh"]) == 2


def test_every_setting_has_a_flag():
    flagged = {name for options in flags.GROUPS.values() for name in options}
    assert settings.OPTIONS.keys() - flagged == {"selected_only", "use_range", "retime_use_curve"}
    (task,) = tasks("--demo --out o --bone Head --frame-end 40")
    job = settings.settings_from(task.recipe.settings, (), frozenset(task.recipe.bones))
    bones, frames = smooth.scope(job.of_step("smooth"))
    assert bones == ("Head",) and frames[0] < 0 and frames[1] == 40
    assert Task.from_line(task.to_line()) == task


def test_flags_override_a_preset():
    preset(strength=3, detail=0.5, repair=False, lock_feet=True)
    (task,) = tasks("--demo --out o --preset suit.json --strength 0 --repair")
    values = task.recipe.settings
    assert (values["strength"], values["detail"], values["repair"]) == (0, 0.5, True)
    assert task.recipe.steps == ("smooth", "lock_feet", "segment", "nla")
    (task,) = tasks("--demo --out o --preset suit.json --steps nla,smooth")
    assert task.recipe.steps == ("smooth", "nla")


def test_a_flag_without_its_step_is_pointed_out(capsys):
    assert main.run(["--demo", "--out", "o", "--tolerance", "1", "--detail", "1", "--list"]) == 0
    printed = capsys.readouterr()
    assert printed.out == "demo\n"
    assert "--tolerance does nothing" in printed.err and "--detail" not in printed.err


def test_the_fingerprint_follows_content_and_settings_alone():
    def fingerprint(words=""):
        return reports.fingerprint(tasks(f"a.gltf --out o {words}")[0])

    touch("the keys.bin")
    Path("a.gltf").write_text(json.dumps({"buffers": [{"uri": "the%20keys.bin"}]}))
    first = fingerprint()
    os.utime("a.gltf", (0, 0))
    assert first and fingerprint("--jobs 2 --timeout 5 --strength 1") == first
    changes = ("--strength 2", "--format bvh", "--fps 30", "--clips", "--steps smooth")
    assert len({first, *map(fingerprint, changes)}) == 1 + len(changes)
    Path("the keys.bin").write_text("other keys")
    assert fingerprint() != first
