"""The batch's index.html in Chromium and Firefox, as a file and from a server."""

import json
import os
import shutil
from dataclasses import replace
from urllib.parse import quote, unquote

import numpy as np
import pytest

from smooth_and_segment.algorithms.body.anatomy import find_anatomy
from smooth_and_segment.algorithms.demo.take import perform
from smooth_and_segment.algorithms.formats.bvh import standing, writing
from smooth_and_segment.algorithms.formats.bvh.exporting import to_bvh
from smooth_and_segment.algorithms.motion import rotations
from smooth_and_segment.algorithms.motion.kinematics import forward
from smooth_and_segment.benchmarks.review_page import multiplied
from smooth_and_segment.cli import overview, review
from support.captures import capture_path
from support.command import batch, report, unpack_released, write_take
from support.review import Review, served, started

pytestmark = pytest.mark.venv

# One frame each, and none of them a fifth one
POPS = {101: "Forearm.L", 152: "Head", 203: "Shin.R", 254: "UpperArm.R"}
ODD = "é #1 50%&amp;" + ("" if os.name == "nt" else '<img src=x onerror="document.title=1"><!--')
ODD_BONE = "</script><b>Hand"
CAFE = "day2/cafe\N{COMBINING ACUTE ACCENT}.bvh"  # as macOS spells it


def popped():
    motion = perform(("wave",), 120.0)
    turns = np.zeros(motion.translations.shape)
    for frame, bone in POPS.items():
        turns[frame, motion.skeleton.names.index(bone)] = (0.8, 0, 0)
    return replace(
        motion, rotations=rotations.multiply(motion.rotations, rotations.from_rotvec(turns))
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Its "out" has two takes of 0.1.0, and today's."""
    folder = tmp_path_factory.mktemp("review")
    unpack_released(folder)
    inputs = folder / "new"
    write_take(inputs / "day1/stroll.bvh", "walk")
    write_take(inputs / CAFE, "squat")
    text = write_take(inputs / f"overview/{ODD}.bvh").read_text()
    (inputs / f"overview/{ODD}.bvh").write_text(text.replace("Head", ODD_BONE))
    (inputs / "cut.bvh").write_text(text[:500])
    writing.write(to_bvh(popped(), None), inputs / "pops.bvh")
    (folder / "out/day1/stroll.bvh").write_text("in the way, so that this take needs a look")
    words = ("--out", folder / "out", "--format", "bvh", "--steps", "smooth,segment")
    assert "4 done, 0 skipped, 1 failed" in batch(inputs, *words)[1]
    return folder


@pytest.fixture(scope="module")
def many(folder):
    """500 takes, of whose figures the page holds a part."""
    multiplied(folder / "out", folder / "many", 500)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(review, "MOST_INSIDE", 1_000_000)
        overview.write(folder / "many", (), {}, force=False)


@pytest.fixture(scope="module")
def long_take(folder):
    words = ("--out", folder / "long", "--steps", "smooth,segment")
    assert batch(capture_path("takes/86_02.bvh"), *words)[0] == 0
    return report(folder / "long/86_02.json")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    with started(request.param) as running:
        yield Review(running.new_page())


@pytest.fixture(scope="module")
def addresses(folder):
    with served(folder) as address:
        yield {"file": folder.as_uri(), "server": address}


@pytest.fixture
def visit(browser, addresses):
    def visit(out="out", state="", way="file", **options):
        return browser.open(f"{addresses[way]}/{out}/index.html#{state}", **options)

    browser.errors.clear()
    yield visit
    assert not browser.errors


either_way = pytest.mark.parametrize("way", ["file", "server"])


@either_way
def test_a_click_on_a_pop_shows_its_frame_and_marks_its_bone(visit, folder, way):
    seen = visit(state="take=pops", way=way)
    motions = [standing.read(folder / each / "pops.bvh")[2] for each in ("new", "out")]
    anatomy = find_anatomy(motions[1])
    assert not seen.pixels("--repair")[:, 0].any()
    for frame, bone in POPS.items():
        seen.page.click(f".repairs .moment:has-text('Pop in {bone}, by 46°')")
        assert seen.frame() == frame and seen.text("#clock").endswith(f"frame {frame + 1}")
        assert bone in seen.text("#caption") and seen.pixels("--repair")[:, 0].min() > 20
        end = seen.page.evaluate("player.view.focus.own[0][1]")
        index = anatomy.skeleton.names.index(bone)
        drawn = seen.pose()[:, end] - seen.pose()[:, 0]
        for place, motion in zip(drawn, motions, strict=True):
            poses = forward(motion.cut(frame, frame + 1))
            true = (poses.tail(index) - poses.heads[:, anatomy.hips])[0] / anatomy.size
            assert np.abs(place - true).max() < 0.006
        assert np.linalg.norm(drawn[0] - drawn[1]) > 0.05
        seen.press("ArrowRight")
        assert np.abs(np.subtract(*seen.pose())).max() < 0.02


def test_the_figure_stands_on_a_floor(visit):
    seen = visit(state="take=pops")
    floor, legs, shadow = (seen.pixels(colour) for colour in ("--floor", "--left", "--shadow"))
    assert floor[:, 0].min() > 5000 and shadow[:, 0].min() > 20
    assert (legs[:, 2] + 30 < shadow[:, 2]).all()
    assert np.abs(shadow[:, 2] - floor[:, 2]).max() < 10


def test_every_behaviour_and_repair_of_a_long_take_jumps_to_its_time(visit, long_take):
    seen = visit("long")
    jump = """async (buttons) => {
      const frames = [];
      for (const button of buttons) {
        button.click();
        await new Promise((resolve) => setTimeout(resolve));
        const { frame, marks } = player.view;
        frames.push([frame, marks.length && player.figure.holds(frame)]);
      }
      return frames;
    }"""
    starts = [each["start"] for each in long_take["segments"] if each["kind"] == "behaviour"]
    frames, _ = np.transpose(seen.page.eval_on_selector_all(".behaviours .moment", jump))
    assert max(starts) > 70 and np.abs(frames - 120 * np.array(starts)).max() < 0.6
    repairs = sorted(long_take["repairs"], key=lambda each: each["peak"])
    frames, marks = np.transpose(seen.page.eval_on_selector_all(".repairs .moment", jump))
    assert len(repairs) > 20 and marks.all()
    for repair, frame in zip(repairs, frames, strict=True):
        assert round(120 * repair["start"]) <= frame < round(120 * repair["end"])
    seen.page.click("#stage")
    seen.press("End")
    assert seen.frame() == long_take["frames"] - 1 and seen.pixels("--left")[:, 0].all()
    poses = []
    for key in ("Home", "Shift+ArrowRight", "ArrowRight", "ArrowRight"):
        seen.press(key)
        poses.append(seen.pose())
    assert "interpolated" in seen.text("#caption") and not np.array_equal(poses[1], poses[2])
    assert np.allclose(poses[2], (poses[1] + poses[3]) / 2)


@pytest.mark.parametrize("size", [(1440, 800), (900, 700), (740, 360), (375, 667)])
def test_the_player_stays_in_view(visit, long_take, size):
    is_phone = size[0] < 700
    seen = visit("long", size=size)
    if is_phone:
        seen.page.click("text=This take")
    seen.page.locator(".repairs .moment").last.click()
    assert all(map(seen.is_in_view, ["#stage", "#controls", "#clock", ".moment[aria-current]"]))
    seen = visit(size=size)
    seen.page.locator("#rows .name").last.click()
    seen.wait()
    assert all(map(seen.is_in_view, ["#stage", "#filter"]))
    assert is_phone or seen.box("#list")["right"] <= seen.box("#stage")["left"]
    assert seen.page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_keys_reach_and_drive_the_player(visit):
    seen = visit(state="take=pops")
    seen.page.focus("#sort")
    seen.press("Tab")
    assert seen.focus() == "TR"
    seen.press("Tab")
    assert seen.focus() == "stage" and seen.text("#title") == "pops.bvh"
    seen.press("Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "Shift+ArrowRight")
    assert seen.frame() == 122
    for key, undoing in (("a", "d"), ("w", "s"), ("c", "c")):
        before, legs = seen.picture(), seen.pixels("--left")
        seen.press(key)
        assert seen.picture() != before
        seen.press(undoing)
        assert np.allclose(seen.pixels("--left"), legs, atol=2)
    seen.press("n", "n")
    assert seen.frame() == 203
    seen.press("p")
    assert seen.frame() == 152

    # Also after the mouse has been on a button.
    for pressed in ("#on", ".repairs .moment"):
        seen.page.click(pressed)
        frame = seen.frame()
        seen.press("Space")
        seen.page.wait_for_selector(f"#time:not([aria-valuenow='{frame}'])")
        assert seen.text("#play") == "Pause"
        seen.press("Space")
        assert seen.text("#play") == "Play"
    seen.press("ArrowDown")
    assert seen.frame() == 152

    seen.page.focus("#stage")
    names = seen.names()
    seen.press("ArrowUp")
    assert seen.text("#title") == names[names.index("pops.bvh") - 1]
    seen.press("/")
    seen.page.keyboard.type("cafe d")
    seen.press("Enter")
    assert seen.names() == [seen.text("#title")] == [CAFE]
    seen.press("?")
    assert "Where that bone was before" in seen.page.inner_text("dialog[open]")


def test_a_drag_turns_the_figure_and_scrubs_the_band(visit):
    seen = visit(state="take=pops")
    mouse, band, before = seen.page.mouse, seen.box("#time .band"), seen.picture()
    last = int(seen.page.get_attribute("#time", "aria-valuemax"))
    for y in (band["top"] - 100, band["top"] + 10):
        mouse.move(band["left"] + 20, y)
        mouse.down()
        mouse.move(band["left"] + band["width"] / 2, y)
        mouse.up()
        assert seen.picture() != before
    assert abs(seen.frame() - last / 2) < 3
    mouse.click(band["left"] + band["width"] * 254 / last + 2, band["top"] - 4)
    assert seen.frame() == 254
    seen.page.click("tr[aria-selected=true] .band")
    assert abs(seen.frame() - last / 2) < 3


def test_the_filter_finds_what_people_type(visit):
    seen = visit()
    everything, ok = seen.names(), seen.page.locator("tr:has(.ok) .name").all_text_contents()
    assert len(everything) == 7 and 0 < len(ok) < 6
    for words, expected in {
        "failed": ["cut.bvh"],
        "walk.bvh day1": ["day1/walk.bvh"],
        "day1 walk": ["day1/stroll.bvh", "day1/walk.bvh"],  # a behaviour, and a name
        "DAY1\\str": ["day1/stroll.bvh"],
        "wave.bvh ": ["wave.bvh"],
        "have a look": ["day1/stroll.bvh"],
        "cafe": [CAFE],
        "CAFÉ": [CAFE],
        "ok": ok,
        "(.*": [],
        " ": everything,
    }.items():
        seen.page.fill("#filter", words)
        assert sorted(seen.names()) == sorted(expected), words
        assert seen.page.is_visible("#nothing") == (not expected)


def test_takes_are_sorted_by_a_figure_with_the_worst_first(visit, folder):
    seen = visit()
    assert seen.names()[0] == "cut.bvh"
    names = ["pops.bvh", "day1/stroll.bvh", CAFE, f"overview/{ODD}.bvh"]
    qualities = {name: report(folder / f"out/{name[:-4]}.json")["quality"] for name in names}

    def figures(stage, key):
        found = [qualities[name][stage][key] for name in seen.names()[: len(names)]]
        assert len(set(found)) > 1
        return found

    seen.page.select_option("#sort", "slide")
    assert figures("after", "slide_cm_s") == sorted(figures("after", "slide_cm_s"), reverse=True)
    seen.page.click("th[data-key=pop] button")
    seen.page.select_option("#of", "before")
    assert seen.names()[0] == "pops.bvh" and figures("before", "pops")[0] == len(POPS)
    seen.page.click("th[data-key=pop] button")
    assert figures("before", "pops") == sorted(figures("before", "pops"))


@either_way
def test_the_address_keeps_the_take_the_filter_and_the_order(visit, way):
    seen = visit(way=way)
    seen.choose(f"overview/{ODD}.bvh")
    seen.page.fill("#filter", "e .bvh")
    seen.page.select_option("#sort", "jitter")
    names = seen.names()
    seen.open(seen.page.evaluate("location.href"))
    assert seen.names() == names and 1 < len(names) < 7
    assert seen.text("#title") == seen.text("tr[aria-selected=true] .name") == f"overview/{ODD}.bvh"
    assert seen.page.input_value("#filter") == "e .bvh"
    seen.page.evaluate("location.hash = 'take=gone&sort=%&filter=pops'")
    seen.page.wait_for_selector("#title:text-is('pops.bvh')")


def test_names_stay_text_and_links_lead_to_the_files(visit, folder):
    seen = visit(state=f"take={quote(f'overview/{ODD}')}")
    seen.page.click(".repairs .moment:has-text('Hand, by')")
    assert ODD_BONE in seen.text("#caption") and seen.pixels("--repair")[:, 0].all()
    assert not seen.page.locator("img, b").count() and seen.page.title().startswith("overview/é")
    links = seen.page.eval_on_selector_all("a", "(links) => links.map((link) => link.pathname)")
    files = ["segments.csv", f"overview/{ODD}.json", f"overview/{ODD}.bvh"]
    assert [unquote(link).partition("/out/")[2] for link in links] == files
    assert all((folder / "out" / name).is_file() for name in files)
    seen.choose("cut.bvh")
    assert "cut.bvh, line" in seen.text("#facts") and not seen.page.is_visible("#stage")


def test_takes_of_the_first_release_still_play(visit, folder):
    seen = visit(state="take=wave")
    motion = standing.read(folder / "out/wave.bvh")[2]
    anatomy, poses = find_anatomy(motion), forward(motion)
    seen.page.click("#stage")
    seen.press("End")
    joints = np.vstack([poses.heads[-1], poses.tails()[-1]]) - poses.heads[-1, anatomy.hips]
    drawn = seen.pose()[1, :-1] - seen.pose()[1, 0]
    away = np.linalg.norm(drawn[:, None] - joints / anatomy.size, axis=-1).min(axis=1)
    assert seen.frame() == len(motion) - 1 and len(drawn) > 20 and away.max() < 0.01
    assert seen.pixels("--left")[:, 0].all() and "0.1.0" in seen.text("#notice")


def test_a_time_that_the_first_release_left_out_is_not_shown_as_another(visit, folder):
    out = shutil.copytree(folder / "out", folder / "minute", dirs_exist_ok=True)
    for name, changes in (
        ("wave.json", {"frames": 3001, "duration": 100}),
        (".previews/wave.txt", {"start": 50}),
    ):
        (out / name).write_text(json.dumps(report(out / name) | changes))
    (out / ".previews/pops.txt").write_text('{"version":2,"ra')
    overview.write(out, (), {}, force=False)
    seen = visit("minute", "take=wave")
    assert "holds only 50 to 5" in seen.text("#notice") and seen.pixels("--left")[:, 0].all()
    seen.press("Home")
    assert "not in the figure" in seen.text("#caption") and not seen.pixels("--left").any()
    seen.choose("pops.bvh")
    assert "no figure to play" in seen.text("#notice")


@either_way
def test_the_last_of_500_takes_plays(visit, many, folder, way):
    seen = visit("many", way=way)
    assert len(seen.names()) == 500 and (folder / "many/index.html").stat().st_size < 3_000_000
    seen.page.focus("tr[tabindex='0']")
    seen.press("End")
    seen.wait()
    assert seen.is_in_view("#stage") and seen.is_in_view("tr[aria-selected=true] .name")
    assert seen.page.evaluate("chosen.preview.file") and seen.pixels("--left")[:, 0].all()


def test_figures_that_no_page_loads_any_more_are_removed(folder, monkeypatch):
    out = shutil.copytree(folder / "out", folder / "tidy")
    for room, count in ((0, 6), (review.MOST_INSIDE, 0)):
        monkeypatch.setattr(review, "MOST_INSIDE", room)
        assert not overview.write(out, (), {}, force=False)
        assert len(list((out / review.BESIDE).iterdir())) == count


def test_the_page_plays_without_its_folder_or_says_what_it_lacks(visit, many, folder):
    (folder / "alone").mkdir(exist_ok=True)
    shutil.copy(folder / "many/index.html", folder / "alone")
    seen = visit("alone")
    assert seen.pixels("--left")[:, 0].all()
    seen.choose(seen.names()[-1])
    assert ".previews" in seen.text("#notice") and not seen.page.is_visible("#stage")
