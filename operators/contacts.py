"""Finding and correcting foot contacts."""

from bpy.props import BoolProperty, EnumProperty
from bpy.types import Context

from ..algorithms.body.roles import POINTS
from ..workflows import contacts, results
from ..workflows.job import Job, Outcome
from .roles import role_label
from .running import Dialog, Ranged, Tool, shown_frames


class FindContacts(Tool):
    """Find when each heel and toe is planted, and show it on the timeline. Replaces corrections"""

    bl_idname = "smooth_segment.find_contacts"
    bl_label = "Find Contacts"

    def work(self, context: Context) -> Job[Outcome]:
        return contacts.find(results.ready_armature())


class MarkContact(Ranged, Dialog):
    """Say that a heel or toe is planted, or free, over some frames"""

    bl_idname = "smooth_segment.mark_contact"
    bl_label = "Correct Contact"

    points: EnumProperty(
        name="Points",
        description="The heels and toes to correct; Shift-click for several",
        items=[(point.upper(), role_label(point), "") for point in POINTS],
        options={"ENUM_FLAG"},
        default={"LEFT_HEEL", "LEFT_TOE"},
    )
    planted: BoolProperty(name="Planted", description="On the ground, or else free", default=True)

    def prepare(self, context: Context) -> None:
        scene = context.scene
        first, last = (
            shown_frames(context) if scene.use_preview_range else [scene.frame_current] * 2
        )
        self.offer(frame_start=first, frame_end=last)

    def work(self, context: Context) -> Outcome:
        points = {point.lower() for point in self.points}
        return contacts.mark(
            results.ready_armature(), points, (self.frame_start, self.frame_end), self.planted
        )


CLASSES = (FindContacts, MarkContact)
