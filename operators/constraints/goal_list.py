"""The list of goals on an armature."""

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
from bpy.types import Context, Object, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import armatures, records
from ...workflows.constraints import goals, kinds
from ...workflows.job import Outcome
from ...workflows.steps import warp
from ...workflows.steps.step import Settings
from ..options import Options, as_property, with_options
from ..running import Tool, shown_frames
from ..sequence_list import OVERRIDABLE, list_of
from ..step_tools import StepTool, for_step

UNSOLVED = -1.0


def goal_options(**more: Any) -> Options:
    return {
        "kind": EnumProperty(
            name="Goal",
            description="What is asked",
            items=[(kind, *texts) for kind, texts in kinds.KINDS.items()],
            default="PIN",
            **more,
        ),
        "bone": StringProperty(
            name="Bone", description="What the goal is about. None is the whole body", **more
        ),
        "frame_start": IntProperty(name="Start", description="First frame", default=1, **more),
        "frame_end": IntProperty(name="End", description="Last frame", default=250, **more),
        "height": FloatProperty(
            name="Height", description="The height in the world", subtype="DISTANCE", **more
        ),
        "turns_along": BoolProperty(
            name="Keep Grip", description="The bone turns only as its object does", **more
        ),
        "falloff": as_property(warp.OPTIONS["falloff"], **more),
    }


@with_options(goal_options(options=set(), override=OVERRIDABLE))
class GoalRow(PropertyGroup):
    object: PointerProperty(
        name="Object", description="The place, or the obstacle", type=Object, override=OVERRIDABLE
    )
    is_on: BoolProperty(
        name="Use", description="Solve this goal", default=True, options=set(), override=OVERRIDABLE
    )
    miss: FloatProperty(default=UNSOLVED, override=OVERRIDABLE)


class GoalList(PropertyGroup):
    version: IntProperty(override=OVERRIDABLE)
    rows: CollectionProperty(type=GoalRow, override=OVERRIDABLE | {"USE_INSERTION"})
    index: IntProperty(name="Goal", description="The chosen goal", override=OVERRIDABLE)


def goals_of(armature: Object) -> Any:
    stored = list_of(armature).goals
    if stored.version > records.VERSION:
        raise UserError("The goals were saved by a newer Smooth & Segment: update the add-on")
    return stored


@with_options(goal_options(options={"SKIP_SAVE"}))
class AddGoal(Tool):
    """Add a goal for the active bone over the preview range, or else over the scene's frames"""

    bl_idname = "smooth_segment.add_goal"
    bl_label = "Add Goal"

    object: StringProperty(
        name="Object", description="The place, or the obstacle", options={"SKIP_SAVE"}
    )

    def prepare(self, context: Context) -> None:
        first, last = shown_frames(context)
        if self.kind in {"REACH", "PIN"}:
            self.offer(bone=armatures.active_bone(armatures.active_armature()))
            if not context.scene.use_preview_range:
                first = context.scene.frame_current
                last = first + round(context.scene.render.fps / 2)
        self.offer(frame_start=first, frame_end=last)

    def work(self, context: Context) -> Outcome:
        if self.object and self.object not in context.scene.objects:
            raise UserError(f'There is no object "{self.object}" in the scene: choose another')
        stored = goals_of(armatures.editable_armature())
        taken = set(stored.rows.keys())
        row = stored.rows.add()
        # A library override tells its rows apart by name.
        row.name = next(str(n) for n in range(len(stored.rows)) if str(n) not in taken)
        row.object = bpy.data.objects.get(self.object)
        for name in goal_options():
            setattr(row, name, getattr(self, name))
        stored.version, stored.index = records.VERSION, len(stored.rows) - 1
        return Outcome("Added a goal")


class RemoveGoal(Tool):
    """Remove the chosen goal"""

    bl_idname = "smooth_segment.remove_goal"
    bl_label = "Remove Goal"

    @classmethod
    def check_ready(cls) -> None:
        if not goals_of(armatures.editable_armature()).rows:
            raise UserError("There is no goal: add one with the plus button")

    def work(self, context: Context) -> Outcome:
        stored = goals_of(armatures.editable_armature())
        stored.rows.remove(min(max(stored.index, 0), len(stored.rows) - 1))
        stored.index = max(min(stored.index, len(stored.rows) - 1), 0)
        return Outcome("Removed the goal")


@for_step("solve_goals")
class SolveGoals(StepTool):
    def settings(self, context: Context) -> Settings:
        return {"goals": tuple(vars(_goal(row)) for row in _used(armatures.active_armature()))}

    def finished(self, context: Context, outcome: Any) -> None:
        for row in goals_of(armatures.active_armature()).rows:
            row.miss = UNSOLVED
        for row, miss in zip(
            _used(armatures.active_armature()), outcome.found["solve_goals"], strict=True
        ):
            row.miss = miss


def _used(armature: Object) -> list[Any]:
    return [row for row in goals_of(armature).rows if row.is_on]


def _goal(row: Any) -> "goals.Goal":
    frames, name = (row.frame_start, row.frame_end), row.object.name if row.object else ""
    return goals.Goal(row.kind, row.bone, frames, row.falloff, name, row.height, row.turns_along)
