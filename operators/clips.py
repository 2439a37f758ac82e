"""Clips, loops, travel and baking."""

from bpy.types import Context

from ..workflows import clips, results
from ..workflows.job import Job, Outcome
from ..workflows.performance import casts
from ..workflows.settings import CLIP_OPTIONS, OPTIONS, PANEL_DEFAULTS
from ..workflows.steps.move_travel import CARRIED
from .options import panel_settings, panel_values, properties, with_options
from .performers import SELECTED, CastTool
from .running import Dialog, shown_frames
from .step_tools import StepTool, for_step

SETTINGS = {
    **properties(OPTIONS, "loop_cycles", *(f"travel_{name}" for name in CARRIED)),
    **properties(OPTIONS, "loop_to_origin", default=PANEL_DEFAULTS["loop_to_origin"]),
}


@with_options(properties(CLIP_OPTIONS), SELECTED)
class MakeClips(CastTool):
    """Make one named action of each behaviour"""

    bl_idname = "smooth_segment.make_clips"
    bl_label = "Make Clips"

    def prepare(self, context: Context) -> None:
        self.offer(**panel_values(context, CLIP_OPTIONS))

    def work(self, context: Context) -> Job[Outcome]:
        settings = clips.ClipSettings(**{name: getattr(self, name) for name in CLIP_OPTIONS})
        return clips.make_clips(results.ready_armature(), settings, self.partners())


@for_step("trim")
class Trim(Dialog, StepTool):
    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(frame_start=first, frame_end=last)


@for_step("make_loop")
class MakeLoop(StepTool):
    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(use_range=context.scene.use_preview_range, frame_start=first, frame_end=last)
        panel = panel_settings(context)
        self.offer(cycles=panel.loop_cycles, to_origin=panel.loop_to_origin)

    def finished(self, context: Context, outcome: Outcome) -> None:
        if self.use_range:  # the loop starts at frame 1, outside the range that it came from
            context.scene.use_preview_range = False


@for_step("move_travel")
class MoveTravel(StepTool):
    def prepare(self, context: Context) -> None:
        """Its menu gives the carrier."""
        panel = panel_settings(context)
        self.offer(**{name: getattr(panel, f"travel_{name}") for name in CARRIED})


@with_options(SELECTED)
class Bake(CastTool):
    """Make one action of what the NLA plays"""

    bl_idname = "smooth_segment.bake"
    bl_label = "Bake"

    def work(self, context: Context) -> Outcome:
        cast = [results.ready_armature(), *self.partners()]
        return casts.committed(cast, lambda index: clips.bake(cast[index]))


CLASSES = (MakeClips, Trim, MakeLoop, MoveTravel, Bake)
