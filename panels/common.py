"""What the sidebar's panels share."""

import textwrap
from typing import Any

from bpy.types import Context

from ..algorithms.motion.errors import UserError
from ..scene import armatures
from ..workflows import inspection

CHARACTER_WIDTH = 6.2  # pixels at an interface scale of 1
MARGINS = 62


class InSidebar:
    bl_space_type = "VIEW_3D"  # type: Any
    bl_region_type = "UI"  # type: Any
    bl_category = "Smooth & Segment"


class SubPanel(InSidebar):
    bl_parent_id = "SMOOTH_SEGMENT_PT_main"
    bl_options = {"DEFAULT_CLOSED"}  # type: Any

    @classmethod
    def poll(cls, context: Context) -> bool:
        return current_summary() is not None


class ArmaturePanel(SubPanel):
    """For tools that need no take."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            armatures.active_armature()
        except UserError:
            return False
        return True


def current_summary() -> "inspection.Summary | None":
    try:
        return inspection.summary(armatures.active_armature())
    except UserError:
        return None


def paragraph(layout: Any, context: Context, text: str, icon: str) -> None:
    """Labels do not wrap by themselves."""
    width = context.region.width / (context.preferences.system.ui_scale or 1) - MARGINS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(width / CHARACTER_WIDTH), 12))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)
