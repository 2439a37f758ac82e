"""Comparing the take with its source, and correcting what we take it to be."""

from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Context

from ..algorithms.body.anatomy import ROLES
from ..scene.armatures import active_armature, editable_armature
from ..workflows import inspection
from ..workflows.job import Outcome
from ..workflows.results import ready_armature
from .running import Dialog, Tool


def role_label(role: str) -> str:
    return role.replace("_", " ").title()


class ToggleBefore(Tool):
    """Switch between the take and the source that it was made from"""

    bl_idname = "smooth_segment.toggle_before"
    bl_label = "Before / After"
    bl_options = {"UNDO"}

    @classmethod
    def check_ready(cls) -> None:
        inspection.before_and_after(editable_armature())

    def work(self, context: Context) -> Outcome:
        return inspection.toggle_before(ready_armature())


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
        self.offer(rate=inspection.summary(active_armature()).timing.rate)

    def work(self, context: Context) -> Outcome:
        return inspection.set_rate(ready_armature(), round(self.rate, 4))


class SetRole(Dialog):
    """Choose the bone for this role. With no bone, it is found automatically"""

    bl_idname = "smooth_segment.set_role"
    bl_label = "Set Bone Role"

    role: EnumProperty(
        name="Role",
        description="What the bone is in the body",
        items=[(role.upper(), role_label(role), "") for role in ROLES],
    )
    bone: StringProperty(name="Bone", description="The bone; empty finds it automatically")

    def draw(self, context: Context) -> None:
        label = role_label(self.role)
        self.layout.prop_search(self, "bone", active_armature().pose, "bones", text=label)

    def work(self, context: Context) -> Outcome:
        return inspection.set_role(ready_armature(), self.role.lower(), self.bone)


CLASSES = (ToggleBefore, SetRate, SetRole)
