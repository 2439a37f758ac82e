"""The one-click job, and each of its stages alone."""

from typing import Any

from bpy.types import Context

from ..scene import armatures, timing
from ..workflows import clean_up, results
from ..workflows.company import alone
from ..workflows.job import Job, Outcome
from ..workflows.settings import GROUPS
from ..workflows.steps.step import Settings
from . import findings
from .options import job_settings, panel_settings, panel_values, properties, with_options
from .performers import SELECTED, CastTool
from .step_tools import StepTool, for_step

FILLED = 0.5  # seconds around the current frame, without a preview range


class Stages(CastTool):
    stages = ()  # type: tuple[str, ...]

    def prepare(self, context: Context) -> None:
        self.offer(**panel_values(context, type(self).__annotations__))

    def work(self, context: Context) -> Job[Outcome]:
        stages = {*self.stages, *(name for name in GROUPS["job"] if getattr(self, name, False))}
        stages -= {"smooth"} if "auto" in stages else set()
        return clean_up.clean_up(
            results.ready_armature(), job_settings(self, *stages), partners=self.partners()
        )

    def finished(self, context: Context, outcome: Any) -> None:
        findings.show(outcome)


@with_options(
    *(
        properties(GROUPS[name])
        for name in ("job", "restore", "smooth", "ground", "lock_feet", "segment")
    ),
    SELECTED,
)
class SmoothAndSegment(Stages):
    """Mend the take, cut it into behaviours and cycles, and lay it out in the NLA"""

    bl_idname = "smooth_segment.clean_up"
    bl_label = "Smooth & Segment"
    stages = ("smooth", "segment", "nla")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("auto", "strength", "detail", "lock_feet"):
            layout.prop(self, name)


@for_step("smooth")
class Smooth(Stages, StepTool):
    stages = ("smooth",)

    @classmethod
    def check_ready(cls) -> None:
        if thing := alone.active_thing():
            alone.members_of(thing)
        else:
            super().check_ready()

    def work(self, context: Context) -> Job[Outcome]:
        if thing := alone.active_thing():
            things = alone.with_selected(thing) if self.selected else [thing]
            return alone.smooth_objects(things, {**self.settings(context), "bones": None})
        return super().work(context)

    def left_out(self) -> tuple[str, ...]:
        return alone.left_out(self.selected) if alone.active_thing() else super().left_out()

    def finished(self, context: Context, outcome: Any) -> None:
        if not alone.active_thing():
            super().finished(context, outcome)

    @classmethod
    def captured(cls, context: Context, chosen: Settings) -> Settings:
        is_asked = chosen.get("selected_only") and not alone.active_thing()
        return (
            {"bones": tuple(sorted(armatures.selected_bones(armatures.active_armature())))}
            if is_asked
            else {}
        )


@for_step("fill")
class Fill(StepTool):
    def prepare(self, context: Context) -> None:
        scene = context.scene
        self.offer(part=panel_settings(context).fill_part)
        if scene.use_preview_range:
            self.offer(frame_start=scene.frame_preview_start, frame_end=scene.frame_preview_end)
        reach = round(FILLED * timing.scene_fps() / 2)
        self.offer(frame_start=scene.frame_current - reach, frame_end=scene.frame_current + reach)


@with_options(properties(GROUPS["segment"]), SELECTED)
class Segment(Stages):
    """Find the behaviours, transitions and cycles, and mark them on the timeline"""

    bl_idname = "smooth_segment.segment"
    bl_label = "Segment"
    stages = ("segment",)


@with_options(SELECTED)
class BuildNla(Stages):
    """Lay the take out as one strip for each behaviour, blended through the transitions"""

    bl_idname = "smooth_segment.build_nla"
    bl_label = "Build NLA"
    stages = ("nla",)


CLASSES = (SmoothAndSegment, Smooth, Fill, Segment, BuildNla)
