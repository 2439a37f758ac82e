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

from ...algorithms.editing.alignment import SLOPE_LIMITS, WarpSettings
from ...algorithms.editing.equalize import PRESETS, Equalizer
from ...algorithms.editing.signals import Cost
from ...scene.timing import FASTEST_CAPTURE, SLOWEST_CAPTURE
from ...workflows.editing.style import PARTS
from ..options import Options, panel_settings, with_options
from .verb_list import StoredVerb, refresh

FIXED: dict[str, Any] = {"options": set()}  # cannot be keyed
GAINS = {
    "low": "posture and slow sway",
    "mid": "steps and gestures",
    "high": "twitches and tremor",
}
EFFECTS = {
    "Exaggerated": "Larger, smoother steps and gestures",
    "Nervous": "Stronger twitches. It magnifies noise too, so smooth the take first",
    "Subdued": "Smaller, calmer movements",
}
PRESET_ITEMS = [
    ("CUSTOM", "Custom Gains", "The three gains as they are set"),
    *((name.upper(), name, EFFECTS[name]) for name in PRESETS),
]


def edit_settings(context: Context) -> Any:
    return panel_settings(context).edit


def speed_option() -> Any:
    # No hard limit: Blender would clamp a speed of zero to it without a word.
    return FloatProperty(
        name="Speed",
        description="2 plays twice as fast, and 0.5 half as fast. Key it in the panel for a curve",
        default=1,
        soft_min=0.1,
        soft_max=4,
    )


def scene_rate_option() -> Any:
    return BoolProperty(
        name="Set Scene Rate",
        description="Give the scene the new rate too, for one key on each frame. "
        "Other animation in the scene then plays at another speed",
        **FIXED,
    )


def warp_options() -> Options:
    return {
        "cost": EnumProperty(
            name="Match",
            description="What is compared between the two takes",
            items=[
                ("POSE", Cost.POSE.value, "Where the joints are, and how they move"),
                (
                    "SHAPE",
                    Cost.SHAPE.value,
                    "The work of bending one take's curves into the other's",
                ),
            ],
            **FIXED,
        ),
        "slope_limit": FloatProperty(
            name="Slope Limit",
            description="No part of the take plays more than this many times as fast, or as slowly",
            default=WarpSettings.slope_limit,
            min=SLOPE_LIMITS[0],
            max=SLOPE_LIMITS[1],
            precision=1,
            **FIXED,
        ),
    }


def equalizer_options() -> Options:
    gains = {
        band: FloatProperty(
            name=band.title(),
            description=f"The gain of {text}: 1 changes nothing, and 0 takes them out",
            default=1,
            soft_min=0,
            soft_max=4,
            **FIXED,
        )
        for band, text in GAINS.items()
    }
    edges = {
        f"{band}_edge": FloatProperty(
            name=f"{band.title()} Edge (Hz)",
            description=f"The frequency in hertz at which the {band} band meets the middle one",
            default=default,
            min=0.01,
            soft_max=5 * default,
            **FIXED,
        )
        for band, default in zip(("low", "high"), Equalizer.edges, strict=True)
    }
    labels = {part: part.replace("_", " ").title() for part in (*PARTS, "SELECTED_BONES")}
    return {
        **gains,
        **edges,
        "part": EnumProperty(
            name="Part",
            description="The bones that are filtered",
            items=[(part, text, f"Filter the {text.lower()}") for part, text in labels.items()],
            **FIXED,
        ),
        "keep_feet": BoolProperty(
            name="Keep Feet Planted",
            description="Leave each footprint where it is",
            default=True,
            **FIXED,
        ),
    }


def _preset_of(settings: Any) -> int:
    gains = tuple(round(getattr(settings, band), 4) for band in GAINS)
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


@with_options(warp_options(), equalizer_options())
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
    speed: speed_option()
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
    set_scene_rate: scene_rate_option()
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
