"""The operators of the steps. One that needs nothing special is made from its step alone."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from bpy.types import Context
from mathutils import Vector

from ..workflows import options, results, stacks
from ..workflows.job import Job, Outcome
from ..workflows.performance.steps import TOGETHER
from ..workflows.steps import STEPS
from ..workflows.steps.step import Settings
from . import findings
from .options import as_stored, panel_settings, properties, with_options
from .performers import SELECTED, CastTool


class StepTool(CastTool):
    step_name = ""

    @classmethod
    def captured(cls, context: Context, chosen: Settings) -> Settings:
        """What is kept with settings that refer to the moment, such as the selected bones."""
        return {}

    @classmethod
    def checked(cls, values: Mapping[str, object]) -> Settings:
        """Arguments that a script gave as text, as the operator would have got them."""
        right = options.checked(STEPS[cls.step_name].options, values)
        return {name: as_stored(value) for name, value in right.items()}

    def prepare(self, context: Context) -> None:
        step, panel = STEPS[self.step_name], panel_settings(context)
        self.offer(**{name: getattr(panel, step.key(name)) for name in step.options})

    def settings(self, context: Context) -> Settings:
        values = {name: getattr(self, name) for name in STEPS[self.step_name].options}
        values |= {name: v[:] for name, v in values.items() if isinstance(v, Vector)}
        return {**values, **self.captured(context, values)}

    def work(self, context: Context) -> Job[Outcome]:
        return stacks.add(
            results.ready_armature(), self.step_name, self.settings(context), self.partners()
        )

    def finished(self, context: Context, outcome: Any) -> None:
        findings.show(outcome)


T = TypeVar("T", bound=type[StepTool])
TOOLS: dict[str, type[StepTool]] = {}  # by step


def for_step(name: str) -> Callable[[T], T]:
    """A class decorator that gives the operator the step's name, tooltip and arguments."""

    def declare(cls: Any) -> Any:
        step = STEPS[name]
        cls.step_name, cls.bl_idname = name, f"smooth_segment.{name}"
        cls.bl_label, cls.bl_description = step.label, step.description
        TOOLS[name] = with_options(properties(step.options), SELECTED if name in TOGETHER else {})(
            cls
        )
        return cls

    return declare


def plain_tool(name: str) -> type[StepTool]:
    """Its settings are the panel's, under the names that they have in presets."""
    return for_step(name)(type(name.title().replace("_", ""), (StepTool,), {"__annotations__": {}}))
