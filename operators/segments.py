"""Working with one behaviour of the take."""

from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context

from ..scene import armatures
from ..workflows import results, segments
from ..workflows.job import Outcome
from ..workflows.steps import drop_segment
from .options import properties, with_options
from .running import Dialog, Tool, preview, session
from .step_tools import StepTool, for_step

INDEX = properties(drop_segment.OPTIONS)


class SegmentTool(Tool):
    @classmethod
    def check_ready(cls) -> None:
        segments.segmented(armatures.editable_armature())


class BehaviourTool(SegmentTool):
    def prepare(self, context: Context) -> None:
        behaviours = segments.segmented(armatures.active_armature())[1].behaviours
        self.offer(index=min(session().segment_index, len(behaviours) - 1))
        known = {"label": behaviours[self.index].label, "length": behaviours[self.index].transition}
        self.offer(**{name: value for name, value in known.items() if hasattr(self, name)})


@with_options(INDEX)
class PreviewSegment(BehaviourTool):
    """Play the chosen behaviour over and over. Press again to stop"""

    bl_idname = "smooth_segment.preview_segment"
    bl_label = "Preview Behaviour"
    bl_options = {"UNDO"}

    def work(self, context: Context) -> Outcome:
        scene, screen = context.scene, context.screen
        first, last = segments.frames_of(results.ready_armature(), self.index)
        is_playing = bool(screen and screen.is_animation_playing)
        shown = scene.use_preview_range and (scene.frame_preview_start, scene.frame_preview_end)
        preview(context, None if is_playing and shown == (first, last) else (first, last))
        return Outcome(f"Frames {first} to {last}")


@with_options(INDEX)
class RenameSegment(BehaviourTool, Dialog):
    """Rename the chosen behaviour, or every one of its kind"""

    bl_idname = "smooth_segment.rename_segment"
    bl_label = "Rename Behaviour"
    bl_property = "label"

    label: StringProperty(name="Name", description="Behaviours of one name are of one kind")
    whole_class: BoolProperty(
        name="All of This Kind", description="Rename every behaviour of this name", default=True
    )

    def work(self, context: Context) -> Outcome:
        return segments.rename(results.ready_armature(), self.index, self.label, self.whole_class)


@with_options(INDEX)
class SetTransition(BehaviourTool, Dialog):
    """Set how long the change into the chosen behaviour takes"""

    bl_idname = "smooth_segment.set_transition"
    bl_label = "Set Transition"

    length: FloatProperty(
        name="Length",
        description="The time of the change, centred on the cut",
        min=0,
        soft_max=3,
        unit="TIME_ABSOLUTE",
    )

    def work(self, context: Context) -> Outcome:
        return segments.set_transition(results.ready_armature(), self.index, self.length)


class SplitSegment(SegmentTool):
    """Cut the behaviour under the playhead in two"""

    bl_idname = "smooth_segment.split_segment"
    bl_label = "Split at Playhead"

    def work(self, context: Context) -> Outcome:
        return segments.split(results.ready_armature(), context.scene.frame_current_final)


@with_options(INDEX)
class MergeSegments(BehaviourTool):
    """Merge the chosen behaviour with the next one"""

    bl_idname = "smooth_segment.merge_segments"
    bl_label = "Merge with Next"

    def work(self, context: Context) -> Outcome:
        return segments.merge(results.ready_armature(), self.index)


@for_step("drop_segment")
class DropSegment(BehaviourTool, StepTool):
    pass


CLASSES = (PreviewSegment, RenameSegment, SetTransition, SplitSegment, MergeSegments, DropSegment)
