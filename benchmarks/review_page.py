"""The review page: what a take's stick figure costs, and how a long list loads."""

import json
import shutil
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

from ..algorithms.formats.settings import Reading
from ..algorithms.numerics.progress import silent
from ..cli import entries, findings, overview, preview
from ..workflows import shoot
from ..workflows.clean_up import clean_up
from ..workflows.settings import settings_from
from . import browsers
from .batch import BATCH, stretched
from .common import PICTURES, print_table

SHOOT = {
    "day1/86_02.bvh": "takes/86_02.bvh",
    "day1/16_15.bvh": "locomotion/16_15.bvh",
    "day1/16_28.bvh": "locomotion/16_28.bvh",
    "day2/143_23.bvh": "actions/143_23.bvh",
    "kinect/lunge.bvh": "reported/lunge.bvh",
    "video/from_video.bvh": "exporters/from_video.bvh",
    "video/squat.bvh": "pairs/video_squat.bvh",
}
WINDOW = {"width": 1440, "height": 800}
# The milliseconds from a start until an act is done and drawn
TIMED = """async () => {
  const start = %s;
  %s;
  await player.ready;
  player.setPlaying(false);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - start;
}"""
ACTS = ("rearrange({ sort: 'slide' })", "choose(shown.at(-1))")


def multiplied(source: Path, out: Path, count: int) -> None:
    """Fills `out` with the reports and stick figures of `source`, again and again."""
    done = [entry for entry in entries.all_in(source) if entry.is_ok]
    for number, entry in zip(range(count), cycle(done)):
        copy = entries.Entry(out, f"card{number // len(done):03}/{entry.name}")
        report = entry.report | {"input": str(out / copy.name)}
        for path, text in (
            (out / copy.report_name, json.dumps(report)),
            (copy.preview_path, entry.preview() + " " * number),  # so that no two share a file
        ):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="ascii")


def _shoot(captures: Path, folder: Path) -> Path:
    for name, source in SHOOT.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(captures / source, folder / "in" / name)
    (folder / "in/day2/16_47.bvh").write_bytes(
        (captures / "locomotion/16_47.bvh").read_bytes()[:-999]
    )
    _batch(folder / "in", "--auto", "--out", folder / "out", failing=1)
    return folder / "out"


def _batch(*words: object, failing: int = 0) -> None:
    done = subprocess.run([str(word) for word in (*BATCH, *words)], capture_output=True, text=True)
    if f" {failing} failed in " not in done.stdout:
        raise RuntimeError(done.stdout + done.stderr)


def _cost(path: Path) -> tuple[str, ...]:
    started = time.process_time()
    armature = shoot.open_capture(path, Reading(), silent).armature
    cleaned = clean_up(armature, settings_from({}), examines=True).run()
    report = findings.describe(cleaned, [])
    middle = time.process_time()
    text = preview.encode(cleaned, report)
    cost = time.process_time() - middle
    share = f"{cost / (middle - started):.1%}"
    return path.stem, f"{report['frames']:,}", f"{1000 * cost:.0f}", share, f"{len(text) / 1e3:.0f}"


def _loading(pages: dict[str, Path]) -> None:
    rows = []
    for name in browsers.PROGRAMS:
        with browsers.started(name) as browser:
            for label, index in pages.items():
                page = browser.new_page(viewport=WINDOW)
                page.goto(index.as_uri())
                times = [page.evaluate(TIMED % (0, ""))]
                times += [page.evaluate(TIMED % ("performance.now()", act)) for act in ACTS]
                size = f"{index.stat().st_size / 1e6:.1f}"
                rows.append((label, name, size, *(f"{each / 1000:.2f}" for each in times)))
                page.close()
    header = ("Page", "Browser", "MB", "Until it plays", "Sorting", "Choosing the last take")
    print_table("From file://, in seconds", header, rows)


def run(captures: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, source = Path(scratch), captures / "takes/86_02.bvh"
        long = stretched(source, 80_000, folder)
        rows = [_cost(path) for path in (captures / "locomotion/16_15.bvh", source)]
        header = ("Take", "Frames", "CPU ms", "Over reading and cleaning", "kB")
        print_table("The stick figure", header, rows)
        _batch(long, "--out", folder / "long")
        multiplied(_shoot(captures, folder), folder / "many", 500)
        overview.write(folder / "many", (), {}, force=False)
        _loading(
            {"80,000 frames": folder / "long/index.html", "500 takes": folder / "many/index.html"}
        )


def draw(captures: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, browsers.started("chromium") as browser:
        index = _shoot(captures, Path(scratch)) / "index.html"
        page = browser.new_page(viewport=WINDOW)
        page.goto(f"{index.as_uri()}#take=day1/86_02")
        page.click(".repairs .moment")
        page.screenshot(path=PICTURES / "review-page.png")
