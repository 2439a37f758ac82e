"""Handles: temporary controls on the take."""

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event

from ..algorithms.body.roles import PARTS
from ..algorithms.motion.errors import UserError
from ..scene import armatures, handles, records, schema, takes
from ..workflows import handling, results
from ..workflows.job import Outcome
from ..workflows.steps import warp
from .options import as_property
from .running import Ranged, Result, Tool, shown_frames

LABELS = {part: part.replace("_", " ").title() for part in PARTS}


class AddHandle(Ranged, Tool):
    """Give this part a control to move or key, over the preview range or else throughout"""

    bl_idname = "smooth_segment.add_handle"
    bl_label = "Add Handle"

    part: EnumProperty(
        name="Part",
        description="What the handle moves",
        items=[(part, label, f"A handle on the {label.lower()}") for part, label in LABELS.items()],
    )
    falloff: as_property(warp.OPTIONS["falloff"], default=0.25)

    @classmethod
    def check_ready(cls) -> None:
        takes.current_slot(handles.holder() or armatures.editable_armature())

    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        self.offer(frame_start=first, frame_end=last)

    def work(self, context: Context) -> Outcome:
        grip = schema.Grip(self.part, self.frame_start, self.frame_end, self.falloff)
        return handling.add(handles.holder() or results.ready_armature(), grip)


class HandleTool(Tool):
    bl_options = {"UNDO"}

    @classmethod
    def check_ready(cls) -> None:
        if not are_live():
            raise UserError("There are no handles: add one")


def are_live() -> bool:
    return records.HAS_HANDLES.get(bpy.context.scene) is not None


class PinHandle(HandleTool):
    """Hold the active handle where it is now: in the world, or on an object"""

    bl_idname = "smooth_segment.pin_handle"
    bl_label = "Pin Handle"

    pinned: BoolProperty(
        name="Pinned",
        description="Off, it follows the capture again",
        default=True,
        options={"SKIP_SAVE"},
    )
    object: StringProperty(
        name="Object", description="What it moves with; by default the world", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> Result:
        return (
            context.window_manager.invoke_props_dialog(self)
            if self.pinned
            else self.execute(context)
        )

    def draw(self, context: Context) -> None:
        self.layout.prop_search(self, "object", context.scene, "objects")

    def work(self, context: Context) -> Outcome:
        return handling.pin(handling.chosen(), self.pinned, self.object)


class ApplyHandles(HandleTool):
    """Keep what the handles do as a layer, and remove them"""

    bl_idname = "smooth_segment.apply_handles"
    bl_label = "Apply Handles"

    def work(self, context: Context) -> Outcome:
        return handling.apply()


class CancelHandles(HandleTool):
    """Remove the handles, and what they did"""

    bl_idname = "smooth_segment.cancel_handles"
    bl_label = "Cancel Handles"

    def work(self, context: Context) -> Outcome:
        return handling.cancel()


CLASSES = (AddHandle, PinHandle, ApplyHandles, CancelHandles)
