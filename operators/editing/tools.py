"""Retime, time warp, equalise and mirror: the tools that change the current take."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context

from ...algorithms.editing.alignment import WarpSettings
from ...algorithms.editing.equalize import PRESETS, Equalizer
from ...algorithms.editing.signals import Cost
from ...algorithms.motion.errors import UserError
from ...scene import sliders
from ...scene.armatures import selected_bones
from ...workflows.editing import style, timing
from ...workflows.job import Job, Outcome
from ...workflows.results import ready_armature
from ..options import with_options
from ..running import Tool
from .settings import (
    PRESET_ITEMS,
    edit_settings,
    equalizer_options,
    scene_rate_option,
    speed_option,
    warp_options,
)

ONCE: Any = {"SKIP_SAVE"}


class Retime(Tool):
    """Make the take faster or slower, or convert it to another rate"""

    bl_idname = "smooth_segment.retime"
    bl_label = "Retime"

    speed: speed_option()
    use_curve: BoolProperty(
        name="Speed Curve", description="Follow the keys on the panel's Speed", options=ONCE
    )
    duration: FloatProperty(
        name="Duration",
        description="The time that the take should last. At 0 the speed decides",
        soft_min=0,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        options=ONCE,
    )
    rate: FloatProperty(
        name="Keys a Second",
        description="The rate of the result. At 0 it is the take's",
        soft_min=0,
        options=ONCE,
    )
    set_scene_rate: scene_rate_option()

    def prepare(self, context: Context) -> None:
        panel = edit_settings(context)
        by_speed = panel.retime_by == "SPEED"
        self.offer(
            speed=panel.speed if by_speed else 1,
            use_curve=by_speed and sliders.curve_of(panel, "speed") is not None,
            duration=0 if by_speed else panel.duration,
            rate=panel.rate if panel.use_rate else 0,
            set_scene_rate=panel.set_scene_rate,
        )

    def work(self, context: Context) -> Job[Outcome]:
        speed = sliders.curve_of(edit_settings(context), "speed") if self.use_curve else self.speed
        if speed is None:
            raise UserError("The Speed has no keys: point at it in the Retime panel and press I")
        rate = round(self.rate, 4) or None  # single precision does not hold 29.97
        settings = timing.RetimeSettings(speed, self.duration or None, rate, self.set_scene_rate)
        return timing.retime(ready_armature(), settings)


@with_options(warp_options())
class TimeWarp(Tool):
    """Give the take the timing of the reference, step for step"""

    bl_idname = "smooth_segment.time_warp"
    bl_label = "Time Warp"

    reference: StringProperty(name="Reference", description="The action whose timing the take gets")

    def prepare(self, context: Context) -> None:
        panel = edit_settings(context)
        self.offer(reference=panel.reference.name if panel.reference else "")
        self.offer(**{name: getattr(panel, name) for name in warp_options()})

    def work(self, context: Context) -> Job[Outcome]:
        settings = WarpSettings(Cost[self.cost], self.slope_limit)
        return timing.time_warp(ready_armature(), self.reference, settings)


@with_options(equalizer_options())
class Equalize(Tool):
    """Strengthen or weaken the slow, middle and fast parts of the motion"""

    bl_idname = "smooth_segment.equalize"
    bl_label = "Equalize"

    preset: EnumProperty(
        name="Preset", description="Takes the place of the gains", items=PRESET_ITEMS, options=ONCE
    )

    def prepare(self, context: Context) -> None:
        self.offer(**{name: getattr(edit_settings(context), name) for name in equalizer_options()})

    def work(self, context: Context) -> Job[Outcome]:
        armature = ready_armature()
        gains = PRESETS.get(self.preset.title(), (self.low, self.mid, self.high))
        part = selected_bones(armature) if self.part == "SELECTED_BONES" else self.part
        settings = Equalizer(gains, (self.low_edge, self.high_edge))
        return style.equalize(armature, settings, part, self.keep_feet)


class Mirror(Tool):
    """Swap left and right, in a new action that starts at the same place"""

    bl_idname = "smooth_segment.mirror"
    bl_label = "Mirror"

    def work(self, context: Context) -> Job[Outcome]:
        return style.mirror(ready_armature())


CLASSES = (Retime, TimeWarp, Equalize, Mirror)
