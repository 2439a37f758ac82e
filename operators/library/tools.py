"""Searching by example, and what can be done with a hit or a clip."""

import math
from pathlib import Path
from typing import Any

import bpy
from bpy.props import IntProperty
from bpy.types import Context

from ...algorithms.motion.errors import UserError
from ...algorithms.retrieval.regions import Region
from ...scene import armatures
from ...scene import timing as scene_timing
from ...workflows import inspection, results, segments
from ...workflows.job import Job, Outcome
from ...workflows.library import searching, using
from ...workflows.steps.step import Settings
from ..options import panel_settings, with_options
from ..running import Ranged, Tool, session, shown_frames
from ..step_tools import StepTool, for_step
from . import hits
from .settings import SPLICE, search_options

QUERY_SECONDS = 2.0
ONCE: Any = {"SKIP_SAVE"}


def query_frames(context: Context) -> tuple[int, int]:
    scene = context.scene
    if panel_settings(context).library.query == "SEGMENT":
        return segments.frames_of(armatures.active_armature(), session().segment_index)
    if scene.use_preview_range:
        return shown_frames(context)
    return scene.frame_current, scene.frame_current + round(
        QUERY_SECONDS * scene_timing.scene_fps()
    )


@with_options(search_options(once=True))
class FindSimilar(Ranged, Tool):
    """List the stretches of all actions, and of a folder, that are like these frames or a word"""

    bl_idname = "smooth_segment.find_similar"
    bl_label = "Find Similar"
    bl_options = {"REGISTER"}

    def prepare(self, context: Context) -> None:
        first, last = query_frames(context)
        panel = panel_settings(context).library
        self.offer(frame_start=first, frame_end=last)
        self.offer(text=panel.text if panel.query == "WORD" else "")
        self.offer(**{name: getattr(panel, name) for name in search_options()})

    def work(self, context: Context) -> "Job[searching.Found]":
        folder = Path(bpy.path.abspath(self.folder)).resolve() if self.folder else None
        frames = self.frame_start, self.frame_end
        settings = searching.Settings(
            Region[self.part], frames, self.mirrored, folder, self.count, self.text
        )
        return searching.find_similar(results.ready_armature(), settings)

    def finished(self, context: Context, outcome: Any) -> None:
        hits.show(outcome.hits, (self.frame_start, self.frame_end))


WHICH = {
    "index": IntProperty(
        name="Hit",
        description="Its place in the list; -1 is the chosen one",
        default=-1,
        options=ONCE,
    )
}


class HitTool(Tool):
    @classmethod
    def check_ready(cls) -> None:
        super().check_ready()
        if not session().hits:
            raise UserError("There are no hits: press Find Similar")


@with_options(WHICH)
class PreviewHit(HitTool):
    """Show this hit on a copy of the character, beside it and at the frames searched for"""

    bl_idname = "smooth_segment.preview_hit"
    bl_label = "Preview Hit"
    bl_options = {"UNDO"}

    def work(self, context: Context) -> Job[Outcome]:
        return using.preview(
            results.ready_armature(), hits.source_of(self.index), session().query_frames[0]
        )

    def finished(self, context: Context, outcome: Any) -> None:
        if self.index >= 0:
            session().hit_index = self.index


class EndPreview(Tool):
    """Remove the copy that shows a hit"""

    bl_idname = "smooth_segment.end_hit_preview"
    bl_label = "End Hit Preview"

    @classmethod
    def check_ready(cls) -> None:
        if not using.PREVIEW.collection():
            raise UserError("No hit is being previewed")

    def work(self, context: Context) -> Outcome:
        using.PREVIEW.remove(None)
        return Outcome("Removed the preview")


@with_options(WHICH)
class HitToClip(HitTool):
    """Make the chosen hit an action for this armature"""

    bl_idname = "smooth_segment.hit_to_clip"
    bl_label = "Make Clip from Hit"

    def work(self, context: Context) -> Job[Outcome]:
        return using.make_clip(results.ready_armature(), hits.source_of(self.index))

    def finished(self, context: Context, outcome: Any) -> None:
        using.PREVIEW.remove(None)


@for_step("splice")
class Splice(StepTool):
    hit: IntProperty(
        name="Hit",
        description="A hit's place in the list, as the source",
        default=-1,
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        of_hit = "Put the hit's part onto the take, over the preview range or from this frame on"
        return of_hit if properties.hit >= 0 else ""

    def prepare(self, context: Context) -> None:
        panel, scene = panel_settings(context).library, context.scene
        self.offer(**{name: getattr(panel, name) for name in SPLICE})
        if scene.use_preview_range:
            self.offer(frame_start=scene.frame_preview_start, frame_end=scene.frame_preview_end)
        if self.hit < 0:
            self.offer(source=panel.source.name if panel.source else "", part=panel.splice_part)
            return
        start, end = hits.source_of(self.hit).span or (0, 0)
        last = scene.frame_current + round((end - start) * scene_timing.scene_fps())
        self.offer(frame_start=scene.frame_current, frame_end=last, part=panel.splice_part)

    def settings(self, context: Context) -> Settings:
        timing = inspection.summary(armatures.active_armature()).timing
        self.offer(frame_start=math.floor(timing.first), frame_end=math.ceil(timing.last))
        settings = super().settings(context)
        if self.hit < 0:
            return settings
        found = vars(hits.source_of(self.hit))
        return {**settings, "source": "", "found": found, "query": session().query_frames[:]}

    def finished(self, context: Context, outcome: Any) -> None:
        using.PREVIEW.remove(None)


CLASSES = (FindSimilar, PreviewHit, EndPreview, HitToClip, Splice)
