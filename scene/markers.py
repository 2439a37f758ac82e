"""Timeline markers as a view of one take's segmentation.

Blender 5 stores nothing on a marker but its name, so ours are known by their first character.
"""

from dataclasses import replace

from bpy.types import Scene, TimelineMarker

from ..algorithms.segmentation import edits
from ..algorithms.segmentation.model import Behaviour, Segmentation
from . import caches, records
from .schema import MarkerView
from .slots import SLOTTED, Slot
from .timing import Timing

BEHAVIOUR = "◆ "
CYCLE = "·"
LONGEST_LABEL = 63 - len(BEHAVIOUR.encode())  # bytes


def _ours(scene: Scene) -> list[TimelineMarker]:
    return [
        marker
        for marker in scene.timeline_markers
        if (marker.name == CYCLE or marker.name.startswith(BEHAVIOUR)) and not marker.camera
    ]


def _frame(view: MarkerView, seconds: float) -> int:
    return round(view.first + seconds * view.fps)


@caches.recent(caches.Until.EXIT, 4)
def _planned(segmentation: Segmentation, view: MarkerView) -> list[tuple[int, str]]:
    cycles = [(_frame(view, t), CYCLE) for each in segmentation.segments() for t in each.cycles]
    cuts = [(_frame(view, each.cut), BEHAVIOUR + each.label) for each in segmentation.behaviours]
    return sorted(cuts + cycles)


def shown(scene: Scene) -> tuple[Slot, MarkerView] | None:
    """The take that the markers show."""
    action, view = records.MARKED.get(scene), records.MARKER_VIEW.get(scene)
    if not action or not view:
        return None
    slots = action.slots if SLOTTED else ()
    slot = next((s for s in slots if view.slot in (s.handle, None)), None)
    return Slot(action, slot), view


def view_of(slot: Slot, timing: Timing) -> MarkerView:
    handle = slot.slot.handle if slot.slot else None
    return MarkerView(timing.first, timing.fps, handle, slot.action.curve_frame_range[0])


def is_shown(scene: Scene, slot: Slot | None) -> bool:
    """Whether the markers show this take, at the frames where its keys now are."""
    marked = shown(scene)
    if not marked or marked[0] != slot:
        return False
    return marked[1].keyed_from == slot.action.curve_frame_range[0]


def clear(scene: Scene) -> None:
    if records.MARKER_VIEW.get(scene):
        for marker in _ours(scene):
            scene.timeline_markers.remove(marker)
        records.MARKED.set(scene, None)
        records.MARKER_VIEW.set(scene, None)


def show(scene: Scene, slot: Slot, view: MarkerView, segmentation: Segmentation) -> None:
    """Replaces our markers. One that stays where it is keeps its selection."""
    wanted = set(_planned(segmentation, view))
    for marker in _ours(scene):
        if (marker.frame, marker.name) in wanted:
            wanted.remove((marker.frame, marker.name))
        else:
            scene.timeline_markers.remove(marker)
    for frame, name in sorted(wanted):
        scene.timeline_markers.new(name, frame=frame).select = False
    records.MARKED.set(scene, slot.action)
    records.MARKER_VIEW.set(scene, view)


def read(scene: Scene, view: MarkerView, stored: Segmentation) -> Segmentation | None:
    """The segmentation as the markers now have it: `stored` itself if they are untouched.

    None if every behaviour's marker is deleted. A marker left in place keeps its exact time.
    """
    found = sorted((marker.frame, marker.name) for marker in _ours(scene))
    if set(found) == set(_planned(stored, view)):
        return stored

    def seconds(frame: int) -> float:
        return (frame - view.first) / view.fps

    cuts = [(frame, name[len(BEHAVIOUR) :].strip()) for frame, name in found if name != CYCLE]
    in_place = {_frame(view, each.cut): each for each in stored.behaviours}
    frames = {frame for frame, _ in cuts}
    left = [each for frame, each in in_place.items() if frame not in frames]
    behaviours = []
    for frame, label in cuts:
        if frame in in_place:
            behaviours.append(replace(in_place[frame], label=label or in_place[frame].label))
            continue
        time = seconds(frame)
        moved = sorted(
            (abs(each.cut - time), each.transition) for each in left if each.label == label
        )
        behaviours.append(
            Behaviour(label or "A", time, moved[0][1] if moved else edits.NEW_TRANSITION)
        )
    if not behaviours:
        return None
    exact = {_frame(view, time): time for each in stored.behaviours for time in each.cycles}
    cycles = [exact.get(frame, seconds(frame)) for frame, name in found if name == CYCLE]
    marked = {time for each in stored.segments() for time in each.cycles}
    cycles += [time for time in exact.values() if time not in marked]  # those inside transitions
    return edits.rebuilt(behaviours, cycles, stored.duration)
