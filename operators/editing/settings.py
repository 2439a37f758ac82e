"""What the Edit panel stores on the scene.

Keys on the scene's sliders go into the scene's own action, so they never alter a take.
"""

from typing import Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
)
from bpy.types import Action, Context, PropertyGroup

from ...algorithms.editing.settings import PRESETS, Equalizer
from ...algorithms.motion.limits import FASTEST_CAPTURE, SLOWEST_CAPTURE
from ...workflows.steps import equalize, retime, time_warp
from ..options import panel_settings, properties, with_options
from .verb_list import StoredVerb, refresh

FIXED: dict[str, Any] = {"options": set()}  # cannot be keyed
PRESET_ITEMS = [(key, *texts) for key, texts in equalize.OPTIONS["preset"].choices.items()]
WARP = ("cost", "slope_limit")
EQUALIZER = tuple(name for name in equalize.OPTIONS if name != "preset")


def edit_settings(context: Context) -> Any:
    return panel_settings(context).edit


def _preset_of(settings: Any) -> int:
    gains = tuple(round(getattr(settings, band), 4) for band in equalize.GAINS)
    return next((n for n, each in enumerate(PRESETS.values(), 1) if each == gains), 0)


def _apply_preset(settings: Any, number: int) -> None:
    settings.low, settings.mid, settings.high = [Equalizer.gains, *PRESETS.values()][number]


def weight_option() -> Any:
    return FloatProperty(
        name="Weight",
        description="The clip's share. Below zero it pushes the blend away, which exaggerates",
        default=0.5,
        soft_min=-0.5,
        soft_max=1.5,
        **FIXED,
    )


class BlendRow(PropertyGroup):
    action: PointerProperty(name="Clip", description="An action to blend", type=Action)
    weight: weight_option()


@with_options(
    properties(time_warp.OPTIONS, *WARP),
    properties(equalize.OPTIONS, *EQUALIZER),
    properties(retime.OPTIONS, "set_scene_rate"),
    properties(retime.OPTIONS, "speed", options={"ANIMATABLE"}),
)
class EditSettings(PropertyGroup):
    version: IntProperty(
        options={"HIDDEN"},
    )
    retime_by: EnumProperty(
        name="Retime By",
        description="How the new timing is given",
        items=[
            ("SPEED", "Speed", "One factor, or a curve if the speed has keys"),
            ("DURATION", "Duration", "The time that the take should last"),
        ],
        **FIXED,
    )
    duration: FloatProperty(
        name="Duration",
        description="The time that the take should last",
        default=2,
        min=0.01,
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        **FIXED,
    )
    use_rate: BoolProperty(name="New Rate", description="Convert to another rate", **FIXED)
    rate: FloatProperty(
        name="Keys a Second",
        description="The rate of the result",
        default=30,
        min=SLOWEST_CAPTURE,
        max=FASTEST_CAPTURE,
        step=100,
        **FIXED,
    )
    reference: PointerProperty(
        name="Reference", description="The action whose timing the take gets", type=Action
    )
    preset: EnumProperty(
        name="Preset",
        description="Sets the three gains",
        items=PRESET_ITEMS,
        get=_preset_of,
        set=_apply_preset,
        **FIXED,
    )
    blend_clips: CollectionProperty(type=BlendRow)
    verbs: CollectionProperty(type=StoredVerb)
    verb_index: IntProperty(name="Verb", description="The chosen verb", update=refresh, **FIXED)
