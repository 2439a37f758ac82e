"""The list of markers, which shows what is stored on the armature and on its take."""

from contextlib import suppress
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import armatures, caches, takes
from ...workflows import inspection
from ...workflows.solving import attach, skeletons, solve
from ..running import session

_shown: dict[str, object] = caches.table(caches.Until.LOAD)


class MarkerRow(PropertyGroup):
    """Its name is the marker's."""

    bone: StringProperty()
    is_attached: BoolProperty()
    is_solved: BoolProperty()
    residual: FloatProperty()
    worst: FloatProperty()
    worst_at: FloatProperty()
    seen: FloatProperty()


def report_of(armature: Object) -> "solve.Report | None":
    with suppress(UserError):
        if slot := takes.current_slot(armature):
            return solve.REPORT.get(slot)
    return None


def refresh(armature: Object) -> Any:
    """Gives the rows. They are made again only when what they show has changed."""
    report, attached = report_of(armature), attach.ATTACHMENTS.get(armature)
    rows, chosen = session().markers, skeletons.chosen_for(armature)
    if _shown.get("markers") == (report, attached, chosen, len(rows)):
        return rows
    rows.clear()
    for fit in report.fits if report else ():
        row = rows.add()
        row.name, row.bone, row.is_solved, row.seen = fit.marker, fit.bone, True, fit.seen
        row.residual, row.worst, row.worst_at = fit.residual, fit.worst, fit.worst_at
    for name, attachment in (attached or {}).items():
        row = rows.get(name) or rows.add()
        row.is_solved &= row.bone == attachment.place.bone
        row.name, row.bone, row.is_attached = name, attachment.place.bone, True
    for name, bone in chosen.items():
        row = rows.get(name) or rows.add()
        row.is_solved &= row.bone == bone
        row.name, row.bone = name, bone
    _shown["markers"] = report, attached, chosen, len(rows)
    return rows


def active_row() -> Any:
    rows, index = session().markers, session().marker_index
    return rows[index] if 0 <= index < len(rows) else None


def _go_to_marker(state: Any, context: Context) -> None:
    with suppress(UserError):
        armature, row = armatures.active_armature(), active_row()
        if row and row.bone in armature.data.bones:
            armature.data.bones.active = armature.data.bones[row.bone]
        if row and row.is_solved and row.seen:
            timing = inspection.summary(armature).timing
            context.scene.frame_set(round(timing.frame_at(row.worst_at)))


SESSION = {
    "markers": CollectionProperty(type=MarkerRow),
    "marker_index": IntProperty(
        name="Marker", description="Click to jump to where it fits worst", update=_go_to_marker
    ),
}
