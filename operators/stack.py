"""Changing the steps that made the current take."""

import json
from dataclasses import replace

from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context

from ..algorithms.motion.errors import UserError
from ..workflows import results, stacks
from ..workflows.job import Job, Outcome
from .running import Tool
from .step_tools import TOOLS

ARGUMENT: set[str] = {"HIDDEN", "SKIP_SAVE"}


class StackTool(Tool):
    bl_options = {"UNDO"}  # the stack is where it is adjusted


class Placed:
    index: IntProperty(name="Step", description="Its place in the stack, from 0", options=ARGUMENT)


class EditStep(Placed, StackTool):
    """Change a step of the stack, or switch it off or on, and run the rest again"""

    bl_idname = "smooth_segment.edit_step"
    bl_label = "Run Steps Again"

    settings: StringProperty(
        name="Settings",
        description="The new values as JSON, by the names of the arguments of the step's operator",
        options=ARGUMENT,
    )
    enabled: BoolProperty(
        name="Enabled",
        description="Whether the step runs; by default as before",
        default=True,
        options=ARGUMENT,
    )

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        stack = stacks.stack_with(armature, self.index)
        entry = stack.recipe.entries[self.index]
        tool = TOOLS[entry.step]
        chosen = tool.checked(_parsed(self.settings))
        entry = replace(
            entry, settings={**entry.settings, **chosen, **tool.captured(context, chosen)}
        )
        if self.properties.is_property_set("enabled"):
            entry = replace(entry, enabled=self.enabled)
        return stacks.change(armature, stack, {self.index: entry})


def _parsed(text: str) -> dict[str, object]:
    try:
        values = json.loads(text or "{}")
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise UserError('The settings are not a JSON object: write them as {"strength": 2}')
    return values


class RemoveStep(Placed, StackTool):
    """Take this step out of the stack, and run the rest again"""

    bl_idname = "smooth_segment.remove_step"
    bl_label = "Remove Step"

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        return stacks.change(armature, stacks.stack_with(armature, self.index), {self.index: None})


CLASSES = (EditStep, RemoveStep)
