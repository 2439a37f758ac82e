"""Smooth: noise and faults out, hits kept."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ...algorithms.body.roles import Part
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ...algorithms.smoothing import repairs, smoother
from ...algorithms.smoothing.settings import Method, SmoothSettings
from ..job import counted
from ..options import Option, frame_range
from .step import Given, Made, Settings, Step, outside

if TYPE_CHECKING:
    from ...scene.takes import Take

PARTS = {f"strength_{part.name.lower()}": part for part in Part}
STRENGTH = {"soft_max": 4.0}
OPTIONS = {
    "strength": Option(
        "Strength",
        "1 removes the noise that is found, 0 changes nothing, more smooths further",
        SmoothSettings.strength,
        0,
        10,
        look=STRENGTH,
    ),
    "smooth_method": Option(
        "Method",
        "How the take is smoothed",
        SmoothSettings.method.name,
        choices={
            "ADAPTIVE": ("Adaptive", "Stiff through holds and loose at impacts; suits most takes"),
            "UNSCENTED": ("Unscented", "The published two-way filter, with the joints' velocities"),
            "RANDOM_WALK": ("Random Walk", "That filter as published, with no velocities; slow"),
        },
    ),
    "repair": Option(
        "Repair Faults",
        "Find and mend pops, flips, frozen stretches, missing keys and broken fingers",
        SmoothSettings.repair,
    ),
    "limit_hinges": Option(
        "Limit Joints",
        "Keep knees and elbows from bending the wrong way, and wrists, neck and spine in range",
        SmoothSettings.limit_hinges,
    ),
    "shape_keys": Option(
        "Shape Keys", "Also smooth the face: the shape keys of the armature's meshes", False
    ),
    "selected_only": Option(
        "Selected Bones",
        "Smooth only the bones that are selected in Pose Mode",
        False,
        of_one_take=True,
        has_flag=False,
    ),
    "use_range": Option(
        "Frame Range",
        "Smooth only these frames, easing in and out at their ends",
        False,
        of_one_take=True,
        has_flag=False,
    ),
    **frame_range(),
    **{
        name: Option(
            part.value,
            f"Multiplies the strength for the {part.value.lower()}",
            1.0,
            0,
            10,
            look=STRENGTH,
        )
        for name, part in PARTS.items()
    },
}


def scope(settings: Settings) -> tuple[tuple[str, ...] | None, tuple[int, int] | None]:
    """The bones and the frames to smooth. None is all."""
    bones = tuple(sorted(settings["bones"] or ())) if settings["selected_only"] else None
    frames = (settings["frame_start"], settings["frame_end"]) if settings["use_range"] else None
    return bones, frames


def settings_for(take: "Take", settings: Settings) -> SmoothSettings:
    bones, frames = scope(settings)
    if bones == ():
        raise UserError("No bone is selected: select some in Pose Mode, or untick Selected Bones")
    span = frames and (take.timing.seconds_at(frames[0]), take.timing.seconds_at(frames[1]))
    if span and min(span[1], take.timing.duration) <= max(span[0], 0):
        raise outside(take.timing)
    return SmoothSettings(
        strength=settings["strength"],
        method=Method[settings["smooth_method"]],
        part_strengths={part: settings[name] for name, part in PARTS.items()},
        bones=frozenset(map(take.rig.body_bone, bones)) if bones else None,
        span=span,
        repair=settings["repair"],
        limit_hinges=settings["limit_hinges"],
    )


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, chosen = given.take, settings_for(given.take, settings)
    return made_of(
        given, settings, smoother.smooth(take.raw, take.anatomy, chosen, take.unkeyed, progress)
    )


def made_of(given: Given, settings: Settings, smoothed: "smoother.Smoothed") -> Made:
    from ...algorithms.restoring.fill import fill
    from ...algorithms.restoring.restore import long_gaps

    take = given.take
    chosen = settings_for(take, settings)
    span = chosen.span
    note = f"smoothed, {counted(len(smoothed.repairs), 'repair')}"
    marks = replace(given.marks, repairs=repairs.joined(given.marks.repairs, smoothed.repairs))
    motion, missing = smoothed.motion, long_gaps(take.motion, take.anatomy, smoothed.repairs)
    if chosen.repair and missing.any():
        motion = fill(motion, take.anatomy, missing)
    seconds = span and tuple(np.interp(span, take.timing.seconds(), given.origin_times).tolist())
    return Made(
        motion, note, marks=marks, found=smoothed, kept={"seconds": seconds} if span else {}
    )


STEP = Step(
    "smooth",
    "Smooth",
    "Remove noise and faults and keep the hits, in a new action",
    "MOD_SMOOTH",
    "smooth",
    _apply,
    OPTIONS,
    kept={"bones": None, "seconds": None},  # of the range, in the take at the stack's bottom
    prefix="",
)
