"""What the main job can be asked to do, and the named options that say so."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..algorithms.body.anatomy import Part
from ..algorithms.motion.errors import UserError
from ..algorithms.segmentation.settings import Method, SegmentSettings
from ..algorithms.smoothing.settings import Method as SmoothMethod
from ..algorithms.smoothing.settings import SmoothSettings

STEPS = ("smooth", "lock_feet", "segment", "reduce_keys", "nla")  # in the order that they run
MAIN_STEPS = frozenset({"smooth", "segment", "nla"})
PARTS = {f"strength_{part.name.lower()}": part for part in Part}
LAST_FRAME = 1_048_574  # Blender's

Value = bool | int | float | str


@dataclass(frozen=True)
class JobSettings:
    steps: frozenset[str] = MAIN_STEPS
    smoothing: SmoothSettings = field(default_factory=SmoothSettings)
    frames: tuple[float, float] | None = None  # the first and last frame to smooth
    segmenting: SegmentSettings = field(default_factory=SegmentSettings)
    segment_method: Method = Method.NEIGHBOURS
    tolerance: float = 0.005  # scene units that a joint may move when keys are reduced


@dataclass(frozen=True)
class Option:
    """One setting, for the panel, presets and flags alike. Its type is that of its default."""

    label: str
    description: str
    default: Value
    least: float = 0
    most: float = 0
    choices: Mapping[str, str] = field(default_factory=dict)  # of a text, with descriptions

    def checked(self, name: str, value: object) -> Value:
        if isinstance(self.default, bool):
            if isinstance(value, bool):
                return value
            wanted = "true or false"
        elif isinstance(self.default, str):
            if isinstance(value, str) and value.upper() in self.choices:
                return value.upper()
            wanted = " or ".join(choice.lower() for choice in self.choices)
        else:
            kind = type(self.default)
            is_number = isinstance(value, int | float) and not isinstance(value, bool)
            if is_number and isinstance(value, int | kind) and self.least <= value <= self.most:
                return kind(value)
            wanted = f"a {'whole ' * (kind is int)}number from {self.least:,} to {self.most:,}"
        raise UserError(f'"{name}" must be {wanted}, not {value!r:.40}')


SMOOTH_OPTIONS = {
    "strength": Option(
        "Strength",
        "1 removes the noise that is found, 0 changes nothing, more smooths further",
        SmoothSettings.strength,
        most=10,
    ),
    "smooth_method": Option(
        "Method",
        "How the take is smoothed",
        SmoothSettings.method.name,
        choices={
            "ADAPTIVE": "Stiff through holds and loose at impacts; suits most takes",
            "UNSCENTED": "The published filter, which follows joint positions; slow",
        },
    ),
    "repair": Option(
        "Repair Faults",
        "Find and mend pops, flips, frozen stretches and missing keys",
        SmoothSettings.repair,
    ),
    "limit_hinges": Option(
        "Limit Knees and Elbows",
        "Keep knees and elbows from bending the wrong way",
        SmoothSettings.limit_hinges,
    ),
    **{
        name: Option(
            part.value, f"Multiplies the strength for the {part.value.lower()}", 1.0, most=10
        )
        for name, part in PARTS.items()
    },
}
RANGE_OPTIONS = {
    "frame_start": Option("Start", "First frame", 1, -LAST_FRAME, LAST_FRAME),
    "frame_end": Option("End", "Last frame", 250, -LAST_FRAME, LAST_FRAME),
}
# These belong to one take, so the panel leaves them out of its presets.
SCOPE_OPTIONS = {
    "selected_only": Option(
        "Selected Bones", "Smooth only the bones that are selected in Pose Mode", False
    ),
    "use_range": Option(
        "Frame Range", "Smooth only these frames, easing in and out at their ends", False
    ),
    **RANGE_OPTIONS,
}
SEGMENT_OPTIONS = {
    "detail": Option(
        "Detail",
        "Fewer or more segments. Cutting again replaces corrections made by hand",
        SegmentSettings.detail,
        least=-1,
        most=1,
    ),
    "behaviours": Option(
        "Kinds",
        "How many kinds of behaviour the take has; 0 finds out",
        SegmentSettings.behaviours,
        most=1000,
    ),
    "shortest": Option(
        "Shortest",
        "The least time that a behaviour lasts; 0 finds out",
        SegmentSettings.shortest,
        most=3600,
    ),
    "segment_method": Option(
        "Method",
        "How the take is cut",
        JobSettings.segment_method.name,
        choices={
            "NEIGHBOURS": "Cuts where poses stop resembling each other; more accurate",
            "PAPER": "The published method in its plain form, for comparison",
        },
    ),
}
LOCK_OPTIONS = {
    "lock_feet": Option(
        "Lock Feet", "Also pin the feet to the ground wherever they are planted", False
    )
}
REDUCE_OPTIONS = {
    "tolerance": Option(
        "Tolerance",
        "How far any joint may end up from where it was",
        JobSettings.tolerance,
        most=1000,
    )
}
CLIP_OPTIONS = {
    "per_cycle": Option("Cycles Too", "Also make a clip of each cycle", False),
    "to_origin": Option("Move to Origin", "Start each clip over the origin, facing forward", False),
    "with_transitions": Option("With Transitions", "Keep half a transition at each end", False),
    "as_assets": Option("Mark as Assets", "Show the clips in the Asset Browser", True),
}
OPTIONS = (
    SMOOTH_OPTIONS | SCOPE_OPTIONS | SEGMENT_OPTIONS | LOCK_OPTIONS | REDUCE_OPTIONS | CLIP_OPTIONS
)
DEFAULTS = {name: option.default for name, option in OPTIONS.items()}


def checked(values: Mapping[str, object]) -> dict[str, Value]:
    """The values as their options' types. An unknown name or a value out of range is refused."""
    for name in values:
        if name not in OPTIONS:
            raise UserError(f'There is no setting "{name:.40}": correct its name, or remove it')
    return {name: OPTIONS[name].checked(name, value) for name, value in values.items()}


def settings_from(
    values: Mapping[str, object], steps: Iterable[str], selected: frozenset[str] = frozenset()
) -> JobSettings:
    """Missing names take their defaults. `selected` holds the bones that `selected_only` means.

    The steps are those given: it is for the caller to add the one that `lock_feet` asks for.
    """
    chosen: dict[str, Any] = DEFAULTS | checked(values)
    return JobSettings(
        frozenset(steps),
        SmoothSettings(
            strength=chosen["strength"],
            method=SmoothMethod[chosen["smooth_method"]],
            part_strengths={part: chosen[name] for name, part in PARTS.items()},
            bones=selected if chosen["selected_only"] else None,
            repair=chosen["repair"],
            limit_hinges=chosen["limit_hinges"],
        ),
        frames=(chosen["frame_start"], chosen["frame_end"]) if chosen["use_range"] else None,
        segmenting=SegmentSettings(chosen["detail"], chosen["behaviours"], chosen["shortest"]),
        segment_method=Method[chosen["segment_method"]],
        tolerance=chosen["tolerance"],
    )
