"""The sidebar's lists."""

from collections.abc import Callable, Iterable
from typing import Any

import bpy
from bpy.types import UIList

from ..scene import caches
from .band import COLOURS

Line = tuple[str, str, str, int]  # a row's name, detail, place and number
ICON_PREFIX = "STRIP" if bpy.app.version >= (4, 4) else "SEQUENCE"
ICONS = [f"{ICON_PREFIX}_COLOR_{number + 1:02}" for number in COLOURS]

_shown: dict[str, object] = caches.table(caches.Until.LOAD)


def mirror(rows: Any, content: object, count: int, lines: Callable[[], Iterable[Line]]) -> None:
    """A list can only show a collection, so one on the window manager copies the stored data."""
    if _shown.get(rows.path_from_id()) == content and len(rows) == count:
        return
    _shown[rows.path_from_id()] = content
    rows.clear()
    for line in lines():
        row = rows.add()
        row.name, row.detail, row.place, row.number = line


class RowList(UIList):
    def draw_row(self, layout: Any, item: Any) -> None:
        raise NotImplementedError

    def draw_item(
        self,
        context: Any,
        layout: Any,
        data: Any,
        item: Any,
        icon: Any,
        active_data: Any,
        active_property: Any,
        index: Any,
        flt_flag: Any,
    ) -> None:
        self.draw_row(layout, item)


class SegmentList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_segments"

    def draw_row(self, layout: Any, item: Any) -> None:
        split = layout.split(factor=0.55)
        split.label(text=item.name, icon=ICONS[item.number % len(ICONS)], translate=False)
        right = split.row()
        right.alignment = "RIGHT"
        right.label(text=item.detail)


class RepairList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_repairs"

    def draw_row(self, layout: Any, item: Any) -> None:
        split = layout.split(factor=0.46)
        split.label(text=item.name, translate=False)
        split.label(text=item.place)
        split.label(text=item.detail)


class ClipList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_clips"

    def draw_row(self, layout: Any, item: Any) -> None:
        split = layout.split(factor=0.72)
        name = (item.label or item.action.name) if item.action else "Missing clip"
        split.label(text=name, icon="ACTION" if item.action else "ERROR", translate=False)
        split.prop(item, "repeats", text="", emboss=False)


CLASSES = (SegmentList, RepairList, ClipList)
