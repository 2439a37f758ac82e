"""Solving markers, and attaching them to bones."""

from typing import Any

from bpy.props import BoolProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Collection, Context

from ...algorithms.motion.errors import UserError
from ...scene import armatures
from ...workflows import results
from ...workflows.job import Job, Outcome
from ...workflows.solving import attach, skeletons, solve
from ..feature import Feature
from ..options import panel_settings, with_options
from ..running import Dialog, Tool
from . import rows

HOLDS_MARKERS = "The collection that holds the markers, as animated empties or bones"
SWAPS = {
    "undo_swaps": BoolProperty(
        name="Undo Swaps",
        description="Notice markers that have each other's labels for a time, and change them back",
        default=True,
        options=set(),
    )
}


class MarkerTool(Tool):
    """It needs an armature, but no take."""

    @classmethod
    def check_ready(cls) -> None:
        armatures.editable_armature()

    def prepare(self, context: Context) -> None:
        chosen = panel_settings(context).marker_collection
        self.offer(collection=chosen.name if chosen else "")

    def finished(self, context: Context, outcome: Any) -> None:
        rows.refresh(armatures.active_armature())


def _collection() -> dict[str, Any]:
    return {"collection": StringProperty(name="Markers", description=HOLDS_MARKERS)}


@with_options(_collection(), SWAPS)
class SolveMarkers(MarkerTool):
    """Drive the armature from animated empties, in a new action. Fills gaps and undoes swaps"""

    bl_idname = "smooth_segment.solve_markers"
    bl_label = "Solve Markers"

    def prepare(self, context: Context) -> None:
        super().prepare(context)
        self.offer(undo_swaps=panel_settings(context).undo_swaps)

    def work(self, context: Context) -> Job[Outcome]:
        return solve.solve(results.ready_armature(), self.collection, self.undo_swaps)


@with_options(_collection())
class AttachMarkers(MarkerTool):
    """Attach markers not named after bones to the nearest. First pose the armature to match them"""

    bl_idname = "smooth_segment.attach_markers"
    bl_label = "Attach Markers"

    frame: IntProperty(
        name="Frame",
        description="The frame at which the armature matches the markers; by default the present",
        options={"SKIP_SAVE"},
    )

    def work(self, context: Context) -> Outcome:
        self.offer(frame=context.scene.frame_current)
        return attach.attach(armatures.editable_armature(), self.collection, self.frame, "", "")


@with_options(_collection())
class SetMarkerBone(MarkerTool, Dialog):
    """Attach the chosen marker to another bone, as both lie at the present frame"""

    bl_idname = "smooth_segment.set_marker_bone"
    bl_label = "Set Marker's Bone"
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    marker: StringProperty(name="Marker", description="The empty")
    bone: StringProperty(name="Bone", description="The bone that carries it; empty for the nearest")

    def prepare(self, context: Context) -> None:
        super().prepare(context)
        if row := rows.active_row():
            self.offer(marker=row.name, bone=row.bone)

    def draw(self, context: Context) -> None:
        self.layout.prop_search(self, "marker", context.scene, "objects")
        self.layout.prop_search(self, "bone", armatures.active_armature().pose, "bones")

    def work(self, context: Context) -> Outcome:
        if not self.marker:
            raise UserError("No marker is chosen: choose an empty")
        frame = context.scene.frame_current
        return attach.attach(
            armatures.editable_armature(), self.collection, frame, self.marker, self.bone
        )


class DetachMarkers(MarkerTool):
    """Forget where markers are attached. Those named after bones go back to their joints"""

    bl_idname = "smooth_segment.detach_markers"
    bl_label = "Detach Markers"

    marker: StringProperty(
        name="Marker", description="The empty; none for all", options={"SKIP_SAVE"}
    )

    @classmethod
    def check_ready(cls) -> None:
        if not attach.ATTACHMENTS.get(armatures.editable_armature()):
            raise UserError("No marker is attached to this armature")

    def prepare(self, context: Context) -> None:
        """It takes nothing from the panel."""

    def work(self, context: Context) -> Outcome:
        return attach.detach(armatures.editable_armature(), self.marker)


@with_options(_collection())
class PointsToSkeleton(MarkerTool):
    """Make a new armature of the performer's own proportions from markers. It needs no set-up"""

    bl_idname = "smooth_segment.points_to_skeleton"
    bl_label = "Points to Skeleton"

    @classmethod
    def check_ready(cls) -> None:
        """It needs no armature."""

    def work(self, context: Context) -> Job[Outcome]:
        return skeletons.points_to_skeleton(self.collection)


class GroupMarkers(Dialog):
    """Say which bone carries a marker, or the selected empties, for the next Points to Skeleton"""

    bl_idname = "smooth_segment.group_markers"
    bl_label = "Group Markers"

    marker: StringProperty(
        name="Marker", description="Its name; none for the selected empties", options={"SKIP_SAVE"}
    )
    bone: StringProperty(
        name="Bone",
        description='The bone that carries it; "None" leaves it out, and empty has it found again',
        search=lambda self, context, text: skeletons.CHOICES,
        search_options=set(),
        options={"SKIP_SAVE"},
    )

    @classmethod
    def check_ready(cls) -> None:
        """It needs no armature."""

    def draw(self, context: Context) -> None:
        self.layout.label(text=self.marker or "The selected empties", translate=False)
        self.layout.prop(self, "bone")

    def work(self, context: Context) -> Outcome:
        return skeletons.group_markers(self.marker, self.bone)


FEATURE = Feature(
    classes=(
        rows.MarkerRow,
        PointsToSkeleton,
        GroupMarkers,
        SolveMarkers,
        AttachMarkers,
        SetMarkerBone,
        DetachMarkers,
    ),
    settings={
        "marker_collection": PointerProperty(
            name="Markers", description=HOLDS_MARKERS, type=Collection
        ),
        **SWAPS,
    },
    session=rows.SESSION,
)
