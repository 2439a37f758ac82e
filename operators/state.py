"""The panel's settings on the scene, and its passing state on the window manager."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ..algorithms.motion.errors import UserError
from ..scene import armatures, records
from ..workflows import inspection, results, segments
from ..workflows.settings import GROUPS, PANEL_DEFAULTS
from ..workflows.steps import STEPS
from . import clips, findings, options, performers, stack_rows
from .features import FEATURES, PLAIN_TOOLS
from .options import properties
from .running import attempt, redraw
from .sequence_list import OVERRIDABLE, SequenceClip, SequenceList, cancel_rebuild


def _resegment(settings: Any, context: Context) -> None:
    try:
        segments.segmented(armatures.active_armature())
    except UserError:
        return  # the setting waits for Segment
    attempt(
        lambda: segments.resegment(
            results.ready_armature(), options.job_settings(settings, "segment")
        )
    )


@options.with_options(
    *(properties(GROUPS[name]) for name in ("job", "smooth", "segment", "clips")),
    *(properties(STEPS[tool.step_name].keyed_options()) for tool in PLAIN_TOOLS),
    {"fill_part": options.as_property(STEPS["fill"].options["part"])},
    properties(GROUPS["job"], "auto", default=PANEL_DEFAULTS["auto"]),
    properties(GROUPS["segment"], "names", default=PANEL_DEFAULTS["names"]),
    properties(GROUPS["smooth"], "shape_keys", default=PANEL_DEFAULTS["shape_keys"]),
    properties(GROUPS["segment"], "detail", "behaviours", "shortest", update=_resegment),
    clips.SETTINGS,
    *(feature.settings for feature in FEATURES),
)
class Settings(PropertyGroup):
    selected: BoolProperty(**performers.TEXTS, default=True, options=set())
    show_band: BoolProperty(
        name="Timeline Band",
        description="Show behaviours, transitions, cycles and contacts over the timeline",
        default=True,
        options=set(),
        update=lambda settings, context: redraw(),
    )
    show_roles: BoolProperty(
        name="Show on Figure",
        description="Draw the bones that have roles in the viewport, in red where they are unsure",
        options=set(),
        update=lambda settings, context: redraw(),
    )
    show_ghost: BoolProperty(
        name="Ghost",
        description="Show the take as it was before, in red, beside the result",
        options=set(),
        update=lambda settings, context: redraw(),
    )
    show_trails: BoolProperty(
        name="Trails",
        description="Show the active bone's path before (red) and after (green), in Pose Mode",
        options=set(),
        update=lambda settings, context: redraw(),
    )


def _go_to_segment(session: Any, context: Context) -> None:
    try:
        context.scene.frame_set(
            segments.frames_of(armatures.active_armature(), session.segment_index)[0]
        )
    except UserError:
        return


def _go_to_repair(session: Any, context: Context) -> None:
    try:
        armature = armatures.active_armature()
        take = inspection.summary(armature)
    except UserError:
        return
    repairs = (take.slot and records.REPAIRS.get(take.slot)) or ()
    if session.repair_index < len(repairs):
        repair = repairs[session.repair_index]
        context.scene.frame_set(round(take.timing.frame_at(repair.start)))
        armatures.show_bone(armature, repair.bone)


class Row(PropertyGroup):
    """A line of a list whose content is stored on the action."""

    detail: StringProperty()
    place: StringProperty()
    number: IntProperty()


@options.with_options(findings.SESSION, *(feature.session for feature in FEATURES))
class Session(PropertyGroup):
    tab: EnumProperty(
        name="Tools",
        description="Which tools are shown",
        items=[
            ("CLEAN", "Clean", "Find and mend what is wrong with the capture"),
            ("FIX", "Fix", "Put the take on your character, and change it by hand"),
            ("CUT", "Cut", "Behaviours, clips, loops and sequences"),
            ("CREATE", "Create", "New motion from clips: blends, locomotion and crowds"),
            ("DELIVER", "Deliver", "Bake, reduce keys and export"),
        ],
    )
    message: StringProperty()
    message_tab: StringProperty(default="CLEAN")  # on which it was given
    warning: StringProperty()
    running: StringProperty()
    progress: FloatProperty()  # 1 while a tool is live, and has no end to work towards
    stack: CollectionProperty(type=stack_rows.StackRow)
    segments: CollectionProperty(type=Row)
    segment_index: IntProperty(
        name="Behaviour", description="Click to jump to it", update=_go_to_segment
    )
    repairs: CollectionProperty(type=Row)
    repair_index: IntProperty(
        name="Repair", description="Click to jump to it", update=_go_to_repair
    )


options.with_options(*(feature.armature for feature in FEATURES))(SequenceList)

CLASSES = (Settings, Row, stack_rows.StackRow, Session, SequenceClip, SequenceList)
OWNERS: dict[Any, Any] = {
    bpy.types.Scene: Settings,
    bpy.types.WindowManager: Session,
    bpy.types.Object: SequenceList,
}


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for owner, group in OWNERS.items():
        owner.smooth_segment = PointerProperty(type=group, override=OVERRIDABLE)


def unregister() -> None:
    cancel_rebuild()
    stack_rows.cancel()
    for owner in OWNERS:
        del owner.smooth_segment
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
