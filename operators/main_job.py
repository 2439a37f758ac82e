"""The one-click job, and each of its steps alone."""

from typing import Any

from bpy.types import Context

from ..workflows.clean_up import clean_up
from ..workflows.job import Job, Outcome
from ..workflows.results import ready_armature
from . import options
from .options import with_options
from .running import Tool


class Steps(Tool):
    steps = ()  # type: tuple[str, ...]

    def prepare(self, context: Context) -> None:
        self.offer(**options.panel_values(context, type(self).__annotations__))

    def work(self, context: Context) -> Job[Outcome]:
        also = ["lock_feet"] if getattr(self, "lock_feet", False) else []
        return clean_up(ready_armature(), options.job_settings(self, *self.steps, *also))


@with_options(options.smooth_options(), options.lock_options(), options.segment_options())
class SmoothAndSegment(Steps):
    """Smooth the take, cut it into behaviours and cycles, and lay it out in the NLA"""

    bl_idname = "smooth_segment.clean_up"
    bl_label = "Smooth & Segment"
    steps = ("smooth", "segment", "nla")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("strength", "detail", "lock_feet"):
            layout.prop(self, name)


@with_options(options.smooth_options())
class Smooth(Steps):
    """Remove noise and faults and keep the hits, in a new action"""

    bl_idname = "smooth_segment.smooth"
    bl_label = "Smooth"
    steps = ("smooth",)


@with_options(options.segment_options())
class Segment(Steps):
    """Find the behaviours, transitions and cycles, and mark them on the timeline"""

    bl_idname = "smooth_segment.segment"
    bl_label = "Segment"
    steps = ("segment",)


@with_options()
class BuildNla(Steps):
    """Lay the take out as one strip for each behaviour, blended through the transitions"""

    bl_idname = "smooth_segment.build_nla"
    bl_label = "Build NLA"
    steps = ("nla",)


@with_options()
class LockFeet(Steps):
    """Pin each heel and toe to the ground while it is planted, in a new action"""

    bl_idname = "smooth_segment.lock_feet"
    bl_label = "Lock Feet"
    steps = ("lock_feet",)


@with_options(options.reduce_options())
class ReduceKeys(Steps):
    """Replace the dense keys with a few Bezier keys that can be edited, in a new action"""

    bl_idname = "smooth_segment.reduce_keys"
    bl_label = "Reduce Keys"
    steps = ("reduce_keys",)


CLASSES = (SmoothAndSegment, Smooth, Segment, BuildNla, LockFeet, ReduceKeys)
