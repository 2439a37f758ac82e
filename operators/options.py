"""Properties that the panel and the operators share, and their meaning as workflow settings."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context

from ..algorithms.motion.anatomy import Part
from ..algorithms.segmentation import settings as segmenting
from ..algorithms.smoothing import settings as smoothing
from ..scene.armatures import active_armature, selected_bones
from ..workflows.settings import JobSettings

Options = dict[str, Any]

PARTS = {f"strength_{part.name.lower()}": part for part in Part}


def smooth_options() -> Options:
    return {
        "strength": FloatProperty(
            name="Strength",
            description="1 removes the noise that is found, 0 changes nothing, more smooths further",
            default=1.0,
            min=0.0,
            soft_max=4.0,
            max=10.0,
            options=set(),
        ),
        "smooth_method": EnumProperty(
            name="Method",
            description="How the take is smoothed",
            items=[
                (
                    "ADAPTIVE",
                    "Adaptive",
                    "Stiff through holds and loose at impacts; suits most takes",
                ),
                (
                    "UNSCENTED",
                    "Unscented",
                    "The published filter, which follows joint positions; slow",
                ),
            ],
            options=set(),
        ),
        "repair": BoolProperty(
            name="Repair Faults",
            description="Find and mend pops, flips, frozen stretches and missing keys",
            default=True,
            options=set(),
        ),
        "limit_hinges": BoolProperty(
            name="Limit Knees and Elbows",
            description="Keep knees and elbows from bending the wrong way",
            options=set(),
        ),
        "selected_only": BoolProperty(
            name="Selected Bones",
            description="Smooth only the bones that are selected in Pose Mode",
            options=set(),
        ),
        "use_range": BoolProperty(
            name="Frame Range",
            description="Smooth only these frames, easing in and out at their ends",
            options=set(),
        ),
        **range_options(),
        **{
            name: FloatProperty(
                name=part.value,
                description=f"Multiplies the strength for the {part.value.lower()}",
                default=1.0,
                min=0.0,
                soft_max=4.0,
                max=10.0,
                options=set(),
            )
            for name, part in PARTS.items()
        },
    }


def range_options() -> Options:
    return {
        "frame_start": IntProperty(
            name="Start", description="First frame", default=1, options=set()
        ),
        "frame_end": IntProperty(name="End", description="Last frame", default=250, options=set()),
    }


def segment_options(**shared: Any) -> Options:
    return {
        "detail": FloatProperty(
            name="Detail",
            description="Fewer or more segments. Cutting again replaces corrections made by hand",
            min=-1.0,
            max=1.0,
            options=set(),
            **shared,
        ),
        "behaviours": IntProperty(
            name="Kinds",
            description="How many kinds of behaviour the take has; 0 finds out",
            min=0,
            soft_max=20,
            options=set(),
            **shared,
        ),
        "shortest": FloatProperty(
            name="Shortest",
            description="The least time that a behaviour lasts; 0 finds out",
            min=0.0,
            soft_max=10.0,
            subtype="TIME_ABSOLUTE",
            unit="TIME_ABSOLUTE",
            options=set(),
            **shared,
        ),
        "segment_method": EnumProperty(
            name="Method",
            description="How the take is cut",
            items=[
                (
                    "NEIGHBOURS",
                    "Neighbours",
                    "Cuts where poses stop resembling each other; more accurate",
                ),
                ("PAPER", "Paper", "The published method in its plain form, for comparison"),
            ],
            options=set(),
        ),
    }


def lock_options() -> Options:
    return {
        "lock_feet": BoolProperty(
            name="Lock Feet",
            description="Also pin the feet to the ground wherever they are planted",
            options=set(),
        )
    }


def reduce_options() -> Options:
    return {
        "tolerance": FloatProperty(
            name="Tolerance",
            description="How far any joint may end up from where it was",
            default=JobSettings.tolerance,
            min=0.0,
            soft_max=0.05,
            step=0.1,
            precision=4,
            subtype="DISTANCE",
            options=set(),
        )
    }


def clip_options() -> Options:
    flags = {
        "per_cycle": ("Cycles Too", "Also make a clip of each cycle", False),
        "to_origin": ("Move to Origin", "Start each clip over the origin, facing forward", False),
        "with_transitions": ("With Transitions", "Keep half a transition at each end", False),
        "as_assets": ("Mark as Assets", "Show the clips in the Asset Browser", True),
    }
    return {
        key: BoolProperty(name=name, description=description, default=default, options=set())
        for key, (name, description, default) in flags.items()
    }


def panel_settings(context: Context) -> Any:
    return getattr(context.scene, "smooth_segment")  # noqa: B009


def panel_values(context: Context, options: Options) -> dict[str, Any]:
    return {name: getattr(panel_settings(context), name) for name in options}


def job_settings(values: Any, *steps: str) -> JobSettings:
    """`values` is an operator or the panel's settings, with the options of those steps."""
    chosen: dict[str, Any] = {"steps": frozenset(steps)}
    if "smooth" in steps:
        chosen["smoothing"] = smoothing.SmoothSettings(
            strength=values.strength,
            method=smoothing.Method[values.smooth_method],
            part_strengths={part: getattr(values, name) for name, part in PARTS.items()},
            bones=selected_bones(active_armature()) if values.selected_only else None,
            repair=values.repair,
            limit_hinges=values.limit_hinges,
        )
        chosen["frames"] = (values.frame_start, values.frame_end) if values.use_range else None
    if "segment" in steps:
        chosen["segmenting"] = segmenting.SegmentSettings(
            values.detail, values.behaviours, values.shortest
        )
        chosen["segment_method"] = segmenting.Method[values.segment_method]
    if "reduce_keys" in steps:
        chosen["tolerance"] = values.tolerance
    return JobSettings(**chosen)


def with_options(*groups: Options) -> Any:
    """A class decorator that declares the properties, as annotations would."""

    def declare(cls: type) -> type:
        merged = {name: option for group in groups for name, option in group.items()}
        cls.__annotations__ = {**cls.__annotations__, **merged}
        return cls

    return declare
