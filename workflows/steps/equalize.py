"""Equalize: gains on the slow, middle and fast parts of the motion."""

from typing import TYPE_CHECKING

from ...algorithms.body.roles import Part
from ...algorithms.editing import equalize
from ...algorithms.editing.settings import PRESETS, Equalizer
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress, stage
from ..options import Option
from .step import Given, Made, Settings, Step, contacts_of

if TYPE_CHECKING:
    from ...algorithms.numerics.arrays import Array

PARTS = {
    "WHOLE_BODY": frozenset(Part),
    "UPPER_BODY": frozenset({Part.TORSO, Part.HEAD, Part.LEFT_ARM, Part.RIGHT_ARM}),
    "LOWER_BODY": frozenset({Part.LEFT_LEG, Part.RIGHT_LEG}),
    "ARMS": frozenset({Part.LEFT_ARM, Part.RIGHT_ARM}),
    **{part.name: frozenset({part}) for part in Part},
}
WITH_HIPS = ("WHOLE_BODY", "LOWER_BODY")  # the others leave the hips, and so the stance, alone
GAINS = {"low": "posture and slow sway", "mid": "steps and gestures", "high": "twitches and tremor"}
EFFECTS = {
    "Exaggerated": "Larger, smoother steps and gestures",
    "Nervous": "Stronger twitches. It magnifies noise too, so smooth the take first",
    "Subdued": "Smaller, calmer movements",
}
LABELS = {part: part.replace("_", " ") for part in (*PARTS, "SELECTED_BONES")}
OPTIONS = {
    **{
        band: Option(
            band.title(),
            f"The gain of {text}: 1 changes nothing, and 0 takes them out",
            1.0,
            look={"soft_min": 0, "soft_max": 4},
        )
        for band, text in GAINS.items()
    },
    **{
        f"{band}_edge": Option(
            f"{band.title()} Edge (Hz)",
            f"The frequency in hertz at which the {band} band meets the middle one",
            default,
            least=0.01,
            look={"soft_max": 5 * default},
        )
        for band, default in zip(("low", "high"), Equalizer.edges, strict=True)
    },
    "part": Option(
        "Part",
        "The bones that are filtered",
        "WHOLE_BODY",
        choices={
            part: (text.title(), f"Filter the {text.lower()}") for part, text in LABELS.items()
        },
    ),
    "keep_feet": Option("Keep Feet Planted", "Leave each footprint where it is", True),
    "preset": Option(
        "Preset",
        "Takes the place of the gains",
        "CUSTOM",
        choices={"CUSTOM": ("Custom Gains", "The three gains as they are set")}
        | {name.upper(): (name, EFFECTS[name]) for name in PRESETS},
        once=True,
    ),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take = given.take
    gains = PRESETS.get(settings["preset"].title(), tuple(settings[band] for band in GAINS))
    chosen = Equalizer(gains, (settings["low_edge"], settings["high_edge"]))
    bones, contacts = _bones(given, settings), contacts_of(take) if settings["keep_feet"] else None
    motion = equalize.equalize(
        take.motion, take.anatomy, chosen, bones, contacts, stage(progress, 0.1, 1)
    )
    # The gains are stored as they are used, so that the stack's sliders work.
    kept = {"preset": "CUSTOM", **dict(zip(GAINS, gains, strict=True))}
    return Made(motion, "gains of {:.3g}, {:.3g} and {:.3g}".format(*gains), kept=kept)


def _bones(given: Given, settings: Settings) -> "Array":
    skeleton, anatomy, part = given.take.rig.skeleton, given.take.anatomy, settings["part"]
    if part == "SELECTED_BONES":
        if not settings["bones"]:
            raise UserError("No bones are selected: select some in Pose Mode, or choose a part")
        return np.array([name in settings["bones"] for name in skeleton.names])
    bones = np.array([each in PARTS[part] for each in anatomy.parts()])
    if not bones.any():
        raise UserError("That part was not found on this rig: choose its bones under Bone Roles")
    if anatomy.legs:
        bones[skeleton.chain(anatomy.hips)] = part in WITH_HIPS
    return bones


STEP = Step(
    "equalize",
    "Equalize",
    "Strengthen or weaken the slow, middle and fast parts of the motion",
    "FORCE_HARMONIC",
    "equalized",
    _apply,
    OPTIONS,
    kept={"bones": None},
)
