"""What the main job and the batch can be asked to do, and the named options that say so."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ..algorithms.segmentation.settings import Method, SegmentSettings
from . import options
from .options import SECONDS, Option, Options, Value
from .steps import STEPS

BATCH_STEPS = {name: step for name, step in STEPS.items() if step.in_batch}
# In the order that they run. The last two make no new take, and so are no part of its stack.
STAGES = (*BATCH_STEPS, "segment", "nla")
MAIN_STAGES = frozenset({"smooth", "segment", "nla"})

SEGMENT_OPTIONS = {
    "detail": Option("Detail", "Fewer or more segments", SegmentSettings.detail, -1, 1),
    "behaviours": Option(
        "Kinds",
        "How many kinds of behaviour the take has; 0 finds out",
        SegmentSettings.behaviours,
        0,
        1000,
        look={"soft_max": 20},
    ),
    "shortest": Option(
        "Shortest",
        "The least time that a behaviour lasts; 0 finds out",
        SegmentSettings.shortest,
        0,
        3600,
        look={"soft_max": 10.0, **SECONDS},
    ),
    "segment_method": Option(
        "Method",
        "How the take is cut",
        Method.NEIGHBOURS.name,
        choices={
            "NEIGHBOURS": (
                "Neighbours",
                "Cuts where poses stop resembling each other; more accurate",
            ),
            "PAPER": ("Paper", "The published method in its plain form, for comparison"),
        },
    ),
    "names": Option(
        "Names",
        "Name the behaviours that are recognised, such as Kick or Dance. Auto always does",
        False,
    ),
    "keep_corrections": Option(
        "Keep Corrections",
        "Leave the behaviours that were renamed, moved, merged or split by hand as they are",
        True,
    ),
}
JOB_OPTIONS = {
    "auto": Option(
        "Auto",
        "Restore, smooth, ground and lock the feet as far as the take needs it. "
        "Off, it is only smoothed",
        False,
    ),
    "lock_feet": Option(
        "Lock Feet", "Also pin the feet to the ground wherever they are planted", False
    ),
}
CLIP_OPTIONS = {
    "per_cycle": Option("Cycles Too", "Also make a clip of each cycle", False),
    "to_origin": Option("Move to Origin", "Start each clip over the origin, facing forward", False),
    "with_transitions": Option("With Transitions", "Keep half a transition at each end", False),
    "as_assets": Option("Mark as Assets", "Show the clips in the Asset Browser", True),
}
# By their names in presets, which are also the flags'.
GROUPS: dict[str, Options] = {
    "job": JOB_OPTIONS,
    **{name: step.keyed_options() for name, step in BATCH_STEPS.items() if step.options},
    "segment": SEGMENT_OPTIONS,
    "clips": CLIP_OPTIONS,
}
OPTIONS = {name: option for group in GROUPS.values() for name, option in group.items()}
DEFAULTS = {name: option.default for name, option in OPTIONS.items()}
PANEL_DEFAULTS = DEFAULTS | {
    "auto": True,
    "names": True,
    "loop_to_origin": True,
    "shape_keys": True,
}  # scripts and the batch keep what was released


def checked(values: Mapping[str, object]) -> dict[str, Value]:
    return options.checked(OPTIONS, values)


@dataclass(frozen=True)
class JobSettings:
    stages: frozenset[str]
    values: Mapping[str, Any]  # one for each of OPTIONS
    bones: tuple[str, ...]  # the selected ones

    def of_step(self, name: str) -> dict[str, Any]:
        step = STEPS[name]
        chosen = {option: self.values[step.key(option)] for option in step.options}
        return chosen | ({"bones": self.bones} if "bones" in step.kept and self.bones else {})

    @property
    def segmenting(self) -> SegmentSettings:
        return SegmentSettings(
            *(self.values[name] for name in ("detail", "behaviours", "shortest"))
        )

    @property
    def names(self) -> bool:
        return self.values["names"] or "auto" in self.stages

    @property
    def segment_method(self) -> Method:
        return Method[self.values["segment_method"]]


def settings_from(
    values: Mapping[str, object], stages: Iterable[str] = MAIN_STAGES, bones: Iterable[str] = ()
) -> JobSettings:
    """Missing names take their defaults. The caller adds the stages that JOB_OPTIONS ask for."""
    return JobSettings(frozenset(stages), DEFAULTS | checked(values), tuple(sorted(bones)))
