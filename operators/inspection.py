"""Comparing the take with its source, and correcting its rate."""

from bpy.props import FloatProperty
from bpy.types import Context

from ..scene import armatures
from ..workflows import inspection, results
from ..workflows.job import Outcome
from .running import Dialog, Tool


class ToggleBefore(Tool):
    """Switch between the take and the source that it was made from"""

    bl_idname = "smooth_segment.toggle_before"
    bl_label = "Before / After"
    bl_options = {"UNDO"}

    @classmethod
    def check_ready(cls) -> None:
        inspection.before_and_after(armatures.editable_armature())

    def work(self, context: Context) -> Outcome:
        return inspection.toggle_before(results.ready_armature())


class SetRate(Dialog):
    """Correct the rate at which the take was captured. Its keys stay; its segments are cleared"""

    bl_idname = "smooth_segment.set_rate"
    bl_label = "Set Capture Rate"

    rate: FloatProperty(
        name="Rate",
        description="Keys in one second of the performance",
        default=30,
        min=1,
        max=1000,
    )

    def prepare(self, context: Context) -> None:
        self.offer(rate=inspection.summary(armatures.active_armature()).timing.rate)

    def work(self, context: Context) -> Outcome:
        return inspection.set_rate(results.ready_armature(), round(self.rate, 4))


CLASSES = (ToggleBefore, SetRate)
