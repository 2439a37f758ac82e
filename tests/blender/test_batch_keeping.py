"""Running again into a folder that holds work: ours, edited, somebody else's, or from 0.1.0."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import bpy
import pytest

from smooth_and_segment.algorithms.formats.bvh import reading, writing
from smooth_and_segment.algorithms.formats.bvh.exporting import to_bvh
from smooth_and_segment.cli import arguments, flags, main, processes
from support.command import files_in, noisy, report, unpack_released, write_take
from support.holding import held

OUT = Path("out")
OVERVIEW = {"index.html", "segments.csv"}
QUICK = ("--out", "out", "--steps", "smooth", "--format", "bvh")


@pytest.fixture(scope="module")
def lane():
    shared = processes.Lane()
    shared.close = lambda: None
    yield shared
    processes.Lane.close(shared)


@pytest.fixture
def run(lane, tmp_path, monkeypatch, capsys):
    """The command, with one Blender for all its runs. Gives what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(processes, "Lane", lambda: lane)

    def run(words, status=0):
        found = main.run([*QUICK, *words.split()])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run


def take(name, frames=20):
    """Takes are told apart by their lengths."""
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    writing.write(to_bvh(noisy().cut(0, frames), None), Path(name))


def length(name):
    return len(reading.read(OUT / name).values)


def contents(*names):
    return {name: (OUT / name).read_bytes() for name in names or files_in(OUT)}


def edit(name):
    with (OUT / name).open("ab") as file:
        file.write(b"\n")
    return contents(name)


def shown(name="index.html"):
    page = (OUT / name).read_text(encoding="utf-8")
    return json.loads(re.search(r'application/json">(.*?)</script>', page)[1])


def listed(page="index.html", table="segments.csv"):
    """The reports that the overview names, which must be those of the table."""
    with (OUT / table).open(encoding="utf-8-sig", newline="") as file:
        rows = sorted(row["report"] for row in csv.DictReader(file))
    assert rows == sorted(each["report"] for each in shown(page) if each["status"] == "ok")
    return rows


@pytest.mark.parametrize("more", ["", "--force"])
@pytest.mark.parametrize("is_archived", [False, True])
def test_two_days_with_one_file_name_are_both_kept(run, more, is_archived):
    take("day1/take01.bvh", 20)
    take("day2/take01.bvh", 25)
    run("day1")
    first = contents("take01.bvh", "take01.json")
    if is_archived:
        Path("day1").rename("archive")
    assert "take01_day2" in run(f"day2 {more}")
    assert contents(*first) == first and length("take01_day2.bvh") == 25
    assert "0 done, 2 skipped" in run(f"day2 {'archive' if is_archived else 'day1'}")
    assert listed() == ["take01.json", "take01_day2.json"]


def test_a_failed_namesake_does_not_touch_a_result(run):
    take("day1/take01.bvh")
    run("day1")
    first = contents("take01.bvh", "take01.json")
    run("absent/take01.bvh", status=1)
    assert contents(*first) == first


def test_a_mistyped_path_does_not_use_up_a_name(run):
    take("day1/take01.bvh")
    run("dya1/take01.bvh", status=1)
    run("day1")
    assert files_in(OUT) == {"take01.bvh", "take01.json", *OVERVIEW} and len(shown()) == 1


def test_an_input_keeps_its_name_however_it_is_given(run):
    take("in/day1/walk.bvh")
    run("in")
    before = contents()
    for words in ("in/day1/walk.bvh", "in/day1", "in/../in/day1/*.bvh"):
        assert "0 done, 1 skipped" in run(words)
    assert contents() == before
    assert "1 done" in run("in/day1/walk.bvh --strength 2")
    assert files_in(OUT) == before.keys() and listed() == ["day1/walk.json"]


def test_a_namesake_in_another_format_is_added_once(run):
    take("in/walk.bvh")
    run("in --format glb")
    shutil.copy(OUT / "walk.glb", "in")
    assert "1 done, 1 skipped" in run("in --format glb")
    assert listed() == ["walk.json", "walk_glb.json"]
    Path("in/walk.bvh").unlink()
    assert "0 done, 1 skipped" in run("in --format glb")
    assert listed() == ["walk.json", "walk_glb.json"]


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_shoot_is_known_in_its_new_place(run, carry):
    take("old/in/walk.bvh")
    run("old/in")
    carry("old", "new")
    assert "0 done, 1 skipped" in run("new/in")
    take("new/in/walk.bvh", 25)
    run("new/in")
    assert listed() == ["walk.json"] and length("walk.bvh") == 25


def test_a_blend_edited_by_hand_is_kept_until_forced(run):
    take("in/a.bvh")
    run("in --format blend")
    bpy.ops.wm.open_mainfile(filepath=str(OUT.absolute() / "a.blend"))
    bpy.data.objects["a"].location.x = 3
    bpy.ops.wm.save_mainfile()
    edited = contents("a.blend")
    for more in ("", "--strength 2"):
        printed = run(f"in --format blend,bvh {more}")
        assert re.search(r'Kept "a.blend".*"a.new.blend".*--force', printed)
        assert contents("a.blend") == edited
    made = report(OUT / "a.json")
    assert made["outputs"] == ["a.bvh", "a.new.blend"] and length("a.bvh") == 20
    assert made["kept"] == {"a.blend": "a.new.blend"}
    assert "a file was kept" in shown()[0]["attention"]
    assert "1 skipped" in run("in --format blend,bvh --strength 2")

    assert "Kept" not in run("in --format blend,bvh --force")
    assert files_in(OUT) - {"a.blend1"} == {"a.blend", "a.bvh", "a.json", *OVERVIEW}
    bpy.ops.wm.open_mainfile(filepath=str(OUT.absolute() / "a.blend"))
    assert bpy.data.objects["a"].location.x == 0


@pytest.mark.parametrize("is_foreign", [False, True], ids=["edited", "foreign"])
@pytest.mark.parametrize("name", ["a.bvh", "a.json", "index.html", "segments.csv"])
def test_a_file_in_the_way_is_kept_until_removed_or_forced(run, name, is_foreign):
    take("in/a.bvh")
    usual, spare = {"a.bvh", "a.json", *OVERVIEW}, name.replace(".", ".new.")
    if is_foreign:
        OUT.mkdir()
        (OUT / name).write_text('{"schema": 1, "outputs": "my own"}')
    else:
        run("in --strength 2")
    mine = edit(name)
    for more in ("", "--strength 3"):
        assert f'Kept "{name}"' in run(f"in {more}")
        assert contents(name) == mine and files_in(OUT) == {*usual, spare}
    page, table, made = (spare if n == name else n for n in (*sorted(OVERVIEW), "a.json"))
    assert listed(page, table) == [made] and f'href="{table}"' in (OUT / page).read_text("utf-8")
    if is_foreign:
        run("in --strength 3 --force")
    else:
        (OUT / name).unlink()
        run("in --strength 3")
    assert contents(name) != mine and files_in(OUT) == usual and listed() == ["a.json"]


def test_an_edited_spare_is_kept_too(run):
    take("in/a.bvh")
    run("in")
    mine = edit("a.bvh")
    run("in --strength 2")
    spare = edit("a.new.bvh")
    run("in --strength 3")
    assert contents("a.bvh", "a.new.bvh") == mine | spare and length("a.new2.bvh") == 20
    run("in --force")
    assert files_in(OUT) - OVERVIEW == {"a.bvh", "a.json", "a.new.bvh"}


def test_a_format_that_was_left_out_once_is_still_ours(run):
    take("in/a.bvh")
    run("in")
    run("in --format glb")
    assert "Kept" not in run("in --strength 2")


def test_of_earlier_clips_only_the_unedited_go(run):
    write_take(Path("in/a.bvh"), "walk", "squat", "wave")
    run("in --clips --behaviours 3")
    *_, unedited, last = sorted(files_in(OUT / "a.clips"))
    mine = edit(f"a.clips/{last}")
    take("in/a.bvh", 60)
    run("in --clips --force")
    (clip,) = set(report(OUT / "a.json")["outputs"]) - {"a.bvh"}
    assert {f"a.clips/{name}" for name in files_in(OUT / "a.clips")} == {clip, *mine}
    assert contents(*mine) == mine and unedited not in clip


@pytest.mark.parametrize("mistake", ["--bone Typo", "--bone Typo --force", "--limits 1e-6", ""])
def test_a_run_that_fails_leaves_the_earlier_results(run, mistake):
    take("in/a.bvh")
    run("in")
    before, text = contents("a.bvh", "a.json", "segments.csv"), Path("in/a.bvh").read_bytes()
    Path("in/a.bvh").write_bytes(text if mistake else text[:500])
    printed = run(f"in {mistake}", status=1)
    assert "1 failed" in printed and 'Kept "a.json"' in printed
    assert contents(*before) == before and files_in(OUT) == {*before, "index.html"}
    assert "the last run failed" in shown()[0]["attention"]
    Path("in/a.bvh").write_bytes(text)
    assert "1 skipped" in run("in") and "the last run failed" not in shown()[0]["attention"]


def test_a_failure_after_the_first_file_replaces_nothing(run):
    take("in/a.bvh", 60)
    run("in")
    (OUT / "a.clips").write_text("a file where the clips' folder belongs")
    before = contents(*files_in(OUT) - {"index.html"})
    assert "a.clips" in run("in --clips --strength 3", status=1)
    assert contents(*files_in(OUT) - {"index.html"}) == before


def interrupt(run, words, name):
    """Ctrl-C comes just before that file is moved into place."""
    move = Path.replace

    def stopped(self, target):
        if target.name == name:
            raise KeyboardInterrupt
        return move(self, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", stopped)
        with pytest.raises(KeyboardInterrupt):
            run(words)


@pytest.mark.parametrize("name", ["a.ledger", "a.txt", "a.bvh", "a.json", "index.html"])
@pytest.mark.parametrize("is_first", [True, False])
def test_after_an_interruption_our_files_are_still_ours(run, name, is_first):
    take("in/a.bvh")
    run("in")
    expected = contents("a.bvh", "segments.csv")
    if is_first:
        shutil.rmtree(OUT)
    interrupt(run, "in --strength 3", name)
    assert "Kept" not in run("in")
    assert contents(*expected) == expected and files_in(OUT) == {"a.bvh", "a.json", *OVERVIEW}


def test_a_result_without_its_report_keeps_its_name_and_its_edits(run):
    take("day1/a.bvh", 20)
    take("day2/a.bvh", 25)
    interrupt(run, "day1", "a.json")
    mine = edit("a.bvh")
    run("day2")
    run("day1")
    assert contents("a.bvh") == mine
    assert (length("a.new.bvh"), length("a_day2.bvh")) == (20, 25)


@pytest.mark.parametrize("order", [1, -1])
def test_a_farms_jobs_agree_with_its_list_in_any_order(run, order):
    take("first/cam/a.bvh", 20)
    run("first")
    frames = {"x/cam/a.bvh": 21, "x/cam/b_x.bvh": 22, "x/cam/A.bvh": 23, "x/cam/b.bvh": 24}
    for name, count in frames.items():
        take(name, count)
    take("first/cam/b.bvh", 25)
    run("first")
    jobs = run("x --list").split()
    for job in jobs[::order]:
        assert "1 done" in run(f"x --only {job}")
        assert run("x --list").split() == jobs
    assert f"0 done, {len(jobs)} skipped" in run("x")
    lengths = [report(OUT / name)["frames"] for name in listed()]
    assert len(set(lengths)) == len(lengths) == len(jobs) + 2


def test_a_name_that_another_command_took_meanwhile_is_not_written_over(run):
    take("day1/a.bvh", 20)
    take("day2/a.bvh", 25)
    planned = arguments.parse(flags.build_parser().parse_intermixed_args([*QUICK, "day2"]))
    run("day1")
    before = contents("a.bvh", "a.json")
    assert main._run_batch(planned) == 1
    assert contents(*before) == before and files_in(OUT) == {*before, *OVERVIEW}


RELEASED = ("day1/walk.bvh", "day1/walk.json", "wave.bvh", "wave.json", *sorted(OVERVIEW))


@pytest.fixture
def released(run):
    unpack_released(Path.cwd())


@pytest.mark.parametrize("folder", ["in", "moved"])
def test_a_folder_of_the_first_release_is_carried_on(run, released, folder):
    Path("in").rename(folder)
    before = contents("day1/walk.bvh", "day1/walk.json", "segments.csv")
    assert "Kept" not in run(f"{folder}/wave.bvh")
    assert contents(*before) == before and all(each["preview"] for each in shown())
    assert "Kept" not in run(f"{folder}/day1/walk.bvh --strength 3")
    assert contents("day1/walk.bvh").items() - before.items()
    assert files_in(OUT) == set(RELEASED) and listed() == ["day1/walk.json", "wave.json"]


@pytest.mark.parametrize("name", RELEASED[2:])
def test_edits_in_a_folder_of_the_first_release_are_kept(run, released, name):
    mine = edit(name)
    run("in --strength 3")
    assert contents(name) == mine and files_in(OUT) == {*RELEASED, name.replace(".", ".new.")}


def test_results_of_the_first_release_survive_a_namesake_and_a_failure(run, released):
    before = contents(*RELEASED[:4])
    take("day2/wave.bvh")
    run("in --bone Typo", status=1)
    run("day2")
    assert contents(*before) == before and len(listed()) == 3


def test_what_the_first_release_listed_twice_is_listed_once(run, released):
    shutil.rmtree(OUT)
    Path("twice").rename(OUT)
    before = files_in(OUT)
    assert len(shown()) == 3
    run("in")
    assert listed() == ["day1/walk.json", "wave.json"] and files_in(OUT) == before


@pytest.mark.parametrize("name", ["a.bvh", "a.json", "index.html", "segments.csv"])
def test_a_file_that_is_open_elsewhere_gets_a_spare_until_it_is_closed(run, name):
    take("in/a.bvh")
    run("in")
    usual, spare, old = files_in(OUT), name.replace(".", ".new."), contents(name)
    take("in/a.bvh", 30)
    with held(OUT / name):
        for more in ("", "--force"):
            printed = run(f"in {more}")
            assert f'"{name}" is open in another program' in printed and "Kept" not in printed
            assert contents(name) == old and files_in(OUT) == {*usual, spare}
    page, table, made, result = (
        spare if each == name else each for each in (*sorted(OVERVIEW), "a.json", "a.bvh")
    )
    assert listed(page, table) == [made] and f'href="{table}"' in (OUT / page).read_text("utf-8")
    assert report(OUT / made)["outputs"] == [result] and length(result) == 30
    run("in")
    assert contents(name) != old and files_in(OUT) == usual and listed() == ["a.json"]


def test_an_open_spare_gets_a_spare_too(run):
    take("in/a.bvh")
    run("in")
    with held(OUT / "segments.csv"):
        run("in")
        with held(OUT / "segments.csv", OUT / "segments.new.csv"):
            assert '"segments.new2.csv" was written' in run("in")
    run("in")
    assert files_in(OUT) == {"a.bvh", "a.json", *OVERVIEW}


if os.name == "nt":  # no other system can keep a file from being read
    import _winapi

    def test_a_result_that_is_locked_against_reading_is_still_ours(run):
        take("in/a.bvh")
        run("in")
        take("in/a.bvh", 30)
        handle = _winapi.CreateFile(
            "out/a.bvh", _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0
        )
        assert '"a.bvh" is open in another program' in run("in")
        _winapi.CloseHandle(handle)
        run("in")
        assert length("a.bvh") == 30 and files_in(OUT) == {"a.bvh", "a.json", *OVERVIEW}


def test_results_that_are_not_there_are_no_success(run, lane, monkeypatch):
    def vanishing(task, progress):
        result = type(lane).run(lane, task, progress)
        for temporary in result.staged.values():
            Path(temporary).unlink()
        return result

    take("in/a.bvh")
    monkeypatch.setattr(lane, "run", vanishing)
    assert "is not there" in run("in", status=1) and files_in(OUT) == OVERVIEW
