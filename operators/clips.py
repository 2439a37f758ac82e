"""Clips, loops, travel and baking."""

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context

from ..algorithms.blending.travel import Carrier
from ..workflows import clips
from ..workflows.job import Job, Outcome
from ..workflows.results import ready_armature
from .options import clip_options, panel_values, with_options
from .running import Dialog, Ranged, Tool, shown_frames


@with_options(clip_options())
class MakeClips(Tool):
    """Make one named action of each behaviour"""

    bl_idname = "smooth_segment.make_clips"
    bl_label = "Make Clips"

    def prepare(self, context: Context) -> None:
        self.offer(**panel_values(context, clip_options()))

    def work(self, context: Context) -> Job[Outcome]:
        settings = clips.ClipSettings(**{name: getattr(self, name) for name in clip_options()})
        return clips.make_clips(ready_armature(), settings)


class Trim(Ranged, Dialog):
    """Make a new take of these frames alone"""

    bl_idname = "smooth_segment.trim"
    bl_label = "Trim"

    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(frame_start=first, frame_end=last)

    def work(self, context: Context) -> Outcome:
        return clips.trim(ready_armature(), (self.frame_start, self.frame_end))


class MakeLoop(Ranged, Tool):
    """Make a seamless loop of the best whole cycles, within the preview range if there is one"""

    bl_idname = "smooth_segment.make_loop"
    bl_label = "Make Loop"

    in_place: BoolProperty(name="In Place", description="Take out the travel over the ground")
    use_range: BoolProperty(name="Frame Range", description="Look for the cycles in these frames")

    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(use_range=context.scene.use_preview_range, frame_start=first, frame_end=last)

    def work(self, context: Context) -> Job[Outcome]:
        frames = (self.frame_start, self.frame_end) if self.use_range else None
        return clips.make_loop(ready_armature(), self.in_place, frames)

    def finished(self, context: Context, outcome: Outcome) -> None:
        if self.use_range:  # the loop starts at frame 1, outside the range that it came from
            context.scene.use_preview_range = False


class MoveTravel(Tool):
    """Move the travel over the ground to another carrier, in a new action with the same poses"""

    bl_idname = "smooth_segment.move_travel"
    bl_label = "Move Travel"

    to: EnumProperty(
        name="To",
        description="What carries the travel",
        items=[
            ("HIPS", "Hips", "The hips carry all the travel"),
            ("ROOT", "Root Bone", "The bone above the hips follows them on the ground"),
            ("OBJECT", "Object", "The armature object follows the hips on the ground"),
        ],
    )

    def work(self, context: Context) -> Job[Outcome]:
        return clips.move_travel(ready_armature(), Carrier[self.to])


class Bake(Tool):
    """Make one action of what the NLA plays"""

    bl_idname = "smooth_segment.bake"
    bl_label = "Bake"

    def work(self, context: Context) -> Outcome:
        return clips.bake(ready_armature())


CLASSES = (MakeClips, Trim, MakeLoop, MoveTravel, Bake)
