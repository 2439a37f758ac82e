"""The review page in a real browser, and its stick figures read without one."""

import base64
import os
import threading
import zlib
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from smooth_and_segment.benchmarks import browsers

# For the left and the right half of the canvas: how many pixels have a colour, and their mean place
PIXELS = """(name) => {
  const canvas = document.getElementById("stage");
  const hex = getComputedStyle(canvas).getPropertyValue(name).trim();
  const wanted = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));
  const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const halves = [0, 1].map(() => ({ count: 0, x: 0, y: 0 }));
  for (let i = 0; i < data.length / 4; i++) {
    if (wanted.some((value, channel) => Math.abs(data[4 * i + channel] - value) > 4)) continue;
    const half = halves[+(i % width >= width / 2)];
    half.count++;
    half.x += (i % width) % (width / 2);
    half.y += Math.floor(i / width);
  }
  return halves.map(({ count, x, y }) => [count, x / (count || 1), y / (count || 1)]);
}"""


def started(name):
    """Skips the test when the browser is absent, and fails it under CI."""
    if not browsers.program(name):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"no {browsers.PROGRAMS[name]} on the path")
    return browsers.started(name)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Gives the folder's address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Review:
    """What a person sees and does."""

    def __init__(self, page):
        self.page, self.errors = page, []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.errors.append(error))

    def open(self, address, size=(1440, 800)):
        self.page.goto("about:blank")
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.goto(address)
        self.wait()
        return self

    def wait(self):
        """Until the chosen take is unpacked. It is then paused, which spares the processor."""
        self.page.evaluate("async () => { await player.ready; player.setPlaying(false); }")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def text(self, selector):
        return self.page.text_content(selector)

    def names(self):
        return self.page.locator("#rows .name").all_text_contents()

    def choose(self, name):
        self.page.locator("#rows .name").nth(self.names().index(name)).click()
        self.wait()

    def frame(self):
        """Counted from 0."""
        return int(self.page.get_attribute("#time", "aria-valuenow"))

    def focus(self):
        return self.page.evaluate("document.activeElement.id || document.activeElement.tagName")

    def box(self, selector):
        script = "(each) => each.getBoundingClientRect().toJSON()"
        return self.page.eval_on_selector(selector, script)

    def is_in_view(self, selector):
        box, size = self.box(selector), self.page.viewport_size
        is_inside = box["right"] <= size["width"] and box["bottom"] <= size["height"] + 1
        return is_inside and min(box["left"], box["top"]) >= 0 and box["height"] > 0

    def pixels(self, colour):
        """(2, 3): for Before and After, the count, and the mean x and y."""
        return np.array(self.page.evaluate(PIXELS, colour))

    def picture(self):
        return self.page.eval_on_selector("#stage", "(canvas) => canvas.toDataURL()")

    def pose(self):
        """(2, points, 3) in sizes: what is drawn as Before and as After."""
        script = "[BEFORE, AFTER].map((stage) => player.figure.pose(stage, player.view.frame))"
        return np.array(self.page.evaluate(script)) / self.page.evaluate("player.figure.size")


def unpacked(texts):
    """The differences that `preview.packed` stored."""
    small, large = (zlib.decompress(base64.b64decode(text)) for text in texts)
    changes = np.frombuffer(small, "i1").astype(int)
    changes[changes == -128] = np.frombuffer(large, "<i4")
    return changes


def figure_of(preview):
    """Its samples, and its points (samples, points, 3) in sizes, before and after."""
    samples = unpacked(preview["samples"]).cumsum()
    values = unpacked(preview["data"]).reshape(2, -1, 3, len(samples)).cumsum(axis=-1)
    after, change = values.transpose(0, 3, 1, 2) / preview["size"]
    return samples, after + change, after
