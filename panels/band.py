"""The band over the Timeline and Dope Sheet: behaviours, transitions, cycles and contacts."""

from typing import TYPE_CHECKING, Any

import blf
import bpy
import gpu
from gpu_extras.batch import batch_for_shader

from ..algorithms.numerics.deferred import np
from ..operators.options import panel_settings
from ..scene import caches, markers, records
from .common import current_summary

if TYPE_CHECKING:
    from ..algorithms.feet.contacts import Contacts
    from ..algorithms.numerics.arrays import Array
    from ..algorithms.segmentation.model import Segmentation

COLOURS = (4, 1, 3, 5, 2, 0, 6, 7)  # of the theme's strip colours, which the list's icons share
# In pixels at an interface scale of 1
ABOVE_MARKERS = 42
RULER = 23
HEIGHT = 18
CONTACT_ROW = 4
ROOMY = ABOVE_MARKERS + HEIGHT + 4 * CONTACT_ROW + RULER  # an editor with space for it all
THIN, THIN_ROW = 4, 2  # in a lower one, what fits under and over the frame numbers
OPACITY = 0.85
FOOT_COLOURS = ((0.3, 0.55, 1.0, 1.0), (1.0, 0.35, 0.3, 1.0))  # left, right
TICK_COLOUR = (0.0, 0.0, 0.0, 0.8)


def kinds_of(segmentation: "Segmentation") -> dict[str, int]:
    """Numbers the labels in the order of their first appearance."""
    labels = dict.fromkeys(behaviour.label for behaviour in segmentation.behaviours)
    return {label: number for number, label in enumerate(labels)}


@caches.recent(caches.Until.LOAD, 1)
def _boxes(segmentation: "Segmentation | None", contacts: "Contacts | None", room: int) -> "Array":
    """Rows of start and end (seconds), bottom and top (pixels), and the colours at both ends.

    Where the editor's height leaves no `room` between markers and ruler, they go into the ruler.
    """
    bottom, height = (ABOVE_MARKERS, HEIGHT) if room >= ROOMY else (room - RULER, THIN)
    boxes: list[tuple[float, ...]] = []
    if segmentation:
        theme: Any = bpy.context.preferences.themes[0].strip_color
        kinds = kinds_of(segmentation)
        segments = segmentation.segments()

        def colour(index: int) -> tuple[float, ...]:
            return (*theme[COLOURS[kinds[segments[index].label] % len(COLOURS)]].color, OPACITY)

        for index, each in enumerate(segments):
            side = each.kind == "transition"
            boxes.append(
                (
                    each.start,
                    each.end,
                    bottom,
                    bottom + height,
                    *colour(index - side),
                    *colour(index + side),
                )
            )
        cycles = [time for each in segments for time in each.cycles]
        tick = bottom + max(height / 3, THIN)
        boxes += [(time, time, bottom, tick, *TICK_COLOUR, *TICK_COLOUR) for time in cycles]
    for point, spans in enumerate(contacts.spans if contacts else ()):
        top = bottom + HEIGHT + 1 + CONTACT_ROW * (4 - point)
        row = (top - CONTACT_ROW + 1, top)
        if room < ROOMY:  # one row for each foot
            row = (room - THIN_ROW * (point // 2 + 1), room - THIN_ROW * (point // 2))
        boxes += [(*span, *row, *FOOT_COLOURS[point // 2] * 2) for span in spans]
    return np.reshape(boxes, (-1, 12))


def draw() -> None:
    context = bpy.context
    take = current_summary() if panel_settings(context).show_band and bpy.data.actions else None
    if not take or not take.slot:
        return
    segmentation = records.SEGMENTATION.get(take.slot)
    shown = markers.shown(context.scene)
    if segmentation and shown and shown[0] == take.slot:  # follows a marker while it is dragged
        segmentation = markers.read(context.scene, shown[1], segmentation)
    region, scale = context.region, context.preferences.system.ui_scale
    room = round(region.height / scale)
    boxes = _boxes(segmentation, records.CONTACTS.get(take.slot), room)
    if not len(boxes):
        return

    left, right = (
        take.timing.seconds_at(region.view2d.region_to_view(x, 0)[0]) for x in (0, region.width)
    )
    pixels = region.width / (right - left)
    boxes = boxes[(boxes[:, 1] >= left) & (boxes[:, 0] <= right)]
    xs = (boxes[:, :2] - left) * pixels
    xs[:, 1] = np.maximum(xs[:, 1], xs[:, 0] + 1.5 * scale)
    ends, levels = [0, 1, 1, 0, 1, 0], [0, 0, 1, 0, 1, 1]
    corners = np.stack([xs[:, ends], boxes[:, 2:4][:, levels] * scale], axis=-1)
    colours = boxes[:, 4:].reshape(-1, 2, 4)[:, ends]
    content: Any = {
        "pos": np.ascontiguousarray(corners.reshape(-1, 2), np.float32),
        "color": np.ascontiguousarray(colours.reshape(-1, 4), np.float32),
    }
    shader = gpu.shader.from_builtin("SMOOTH_COLOR")
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", content).draw(shader)
    gpu.state.blend_set("NONE")
    if segmentation and room >= ROOMY:  # else the markers give the names
        _draw_labels(segmentation, left, pixels, (ABOVE_MARKERS + 6) * scale)


def _draw_labels(segmentation: "Segmentation", left: float, pixels: float, height: float) -> None:
    blf.size(0, 10 * bpy.context.preferences.system.ui_scale)
    blf.color(0, 0.05, 0.05, 0.05, 1)
    for behaviour, span in zip(segmentation.behaviours, segmentation.spans(), strict=True):
        start, end = (min(max((t - left) * pixels, 0), bpy.context.region.width) for t in span)
        if end - start > 8 and (width := blf.dimensions(0, behaviour.label)[0]) < end - start:
            blf.position(0, (start + end - width) / 2, height, 0)
            blf.draw(0, behaviour.label)
