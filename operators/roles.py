"""Correcting and confirming the bone roles, which needs no take."""

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context

from ..algorithms.body.roles import ROLES
from ..scene import armatures
from ..workflows import roles
from ..workflows.job import Outcome
from .running import Dialog, Tool


def role_label(role: str) -> str:
    return role.replace("_", " ").title()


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

    @classmethod
    def check_ready(cls) -> None:
        armatures.editable_armature()

    def draw(self, context: Context) -> None:
        label = role_label(self.role)
        self.layout.prop_search(self, "bone", armatures.active_armature().pose, "bones", text=label)

    def work(self, context: Context) -> Outcome:
        return roles.set_role(armatures.editable_armature(), self.role.lower(), self.bone)


class ConfirmRoles(Tool):
    """Keep the bones as they are listed, so that no tool warns about them"""

    bl_idname = "smooth_segment.confirm_roles"
    bl_label = "Confirm Roles"

    @classmethod
    def check_ready(cls) -> None:
        armatures.editable_armature()

    def work(self, context: Context) -> Outcome:
        return roles.confirm(armatures.editable_armature())


CLASSES = (SetRole, ConfirmRoles)
