"""The last search's hits, which are neither saved nor undone."""

from collections.abc import Sequence
from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import PropertyGroup

from ...algorithms.motion.errors import UserError
from ...workflows.library import searching, sources
from ..running import session


class HitRow(PropertyGroup):
    """Its name is that of the action or the file."""

    action: StringProperty()
    file: StringProperty()
    frame_start: IntProperty()
    frame_end: IntProperty()
    score: FloatProperty()
    mirrored: BoolProperty()
    seconds: FloatVectorProperty(size=2)


SESSION = {
    "hits": CollectionProperty(type=HitRow),
    "hit_index": IntProperty(name="Hit", description="The chosen hit"),
    "query_frames": FloatVectorProperty(size=2),
}


def show(hits: "Sequence[searching.Hit]", frames: tuple[int, int]) -> None:
    state = session()
    state.hits.clear()
    state.hit_index, state.query_frames = 0, frames
    for hit in hits:
        row, source = state.hits.add(), hit.source
        row.name, row.action, row.file = source.name, source.action, source.file
        row.frame_start, row.frame_end = (round(frame) for frame in hit.frames)
        row.score, row.mirrored, row.seconds = hit.score, source.mirrored, source.span


def source_of(index: int) -> "sources.Source":
    """Below 0, it is the chosen hit."""
    rows: Any = session().hits
    index = index if index >= 0 else session().hit_index
    if not 0 <= index < len(rows):
        raise UserError("There is no such hit: press Find Similar, and choose one from the list")
    row = rows[index]
    return sources.Source(row.action, row.file, (row.seconds[0], row.seconds[1]), row.mirrored)
