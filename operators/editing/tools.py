"""Retime, time warp, equalise and mirror: the tools that change the current take."""

from bpy.types import Context

from ...algorithms.numerics.deferred import np
from ...scene import armatures, keys, sliders
from ...workflows import inspection
from ...workflows.steps.step import Settings
from ..step_tools import StepTool, for_step, plain_tool
from .settings import EQUALIZER, WARP, edit_settings


@for_step("retime")
class Retime(StepTool):
    @classmethod
    def captured(cls, context: Context, chosen: Settings) -> Settings:
        """A copy of the curve, so that keying the panel for another take leaves this one alone."""
        curve = chosen.get("use_curve") and sliders.curve_of(edit_settings(context), "speed")
        if not curve:
            return {}
        frames = inspection.summary(armatures.active_armature()).timing.frames()
        frames = np.union1d(frames, keys.read_keys(curve)[:, 0])
        return {"curve": (tuple(frames.tolist()), tuple(keys.evaluate(curve, frames).tolist()))}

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


@for_step("time_warp")
class TimeWarp(StepTool):
    def prepare(self, context: Context) -> None:
        panel = edit_settings(context)
        self.offer(reference=panel.reference.name if panel.reference else "")
        self.offer(**{name: getattr(panel, name) for name in WARP})


@for_step("equalize")
class Equalize(StepTool):
    @classmethod
    def captured(cls, context: Context, chosen: Settings) -> Settings:
        is_asked = chosen.get("part") == "SELECTED_BONES"
        return (
            {"bones": tuple(sorted(armatures.selected_bones(armatures.active_armature())))}
            if is_asked
            else {}
        )

    def prepare(self, context: Context) -> None:
        self.offer(**{name: getattr(edit_settings(context), name) for name in EQUALIZER})


CLASSES = (Retime, TimeWarp, Equalize, plain_tool("mirror"))
