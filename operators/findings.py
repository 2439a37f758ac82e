"""Diagnose, and the list of faults that jumps to each."""

from typing import Any

from bpy.props import CollectionProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ..algorithms.motion.errors import UserError
from ..scene import armatures, takes
from ..workflows import diagnosing, results
from ..workflows.job import Job, Outcome
from ..workflows.steps import floor
from .options import panel_values, properties, with_options
from .running import Tool, session


class Finding(PropertyGroup):
    kind: StringProperty()
    bone: StringProperty()
    text: StringProperty()
    frame_start: IntProperty()
    frame_end: IntProperty()


def _subject() -> str:
    """Tells the take that plays from any other."""
    try:
        slot = takes.current_slot(armature := armatures.active_armature())
    except UserError:
        return ""
    return f"{armature.session_uid} {slot.action.session_uid if slot else ''}"


def show(outcome: Any) -> None:
    """Lists the faults that a tool has found, if it has looked."""
    if outcome.faults is not None:
        state = session()
        state.findings.clear()
        state.findings_of = _subject()
        for fault in outcome.faults:
            row = state.findings.add()
            for name in Finding.__annotations__:
                setattr(row, name, getattr(fault, name))


def are_current() -> bool:
    return bool(session().findings_of == _subject() != "")


def _go_to_finding(state: Any, context: Context) -> None:
    if are_current() and 0 <= state.finding_index < len(state.findings):
        finding = state.findings[state.finding_index]
        context.scene.frame_set(finding.frame_start)
        armatures.show_bone(armatures.active_armature(), finding.bone)


SESSION = {
    "findings": CollectionProperty(type=Finding),
    "findings_of": StringProperty(),
    "finding_index": IntProperty(
        name="Fault", description="Click to jump to its frame and bone", update=_go_to_finding
    ),
}


@with_options(properties(floor.OPTIONS))
class Diagnose(Tool):
    """List where the take slides, floats, sinks, jitters or pops, or bends a joint impossibly"""

    bl_idname = "smooth_segment.diagnose"
    bl_label = "Diagnose"
    bl_options = {"REGISTER"}

    def prepare(self, context: Context) -> None:
        self.offer(**panel_values(context, floor.OPTIONS))

    def work(self, context: Context) -> Job[Outcome]:
        return diagnosing.diagnose_take(results.ready_armature(), self.as_keywords())

    def finished(self, context: Context, outcome: Any) -> None:
        show(outcome)


CLASSES = (Finding, Diagnose)
