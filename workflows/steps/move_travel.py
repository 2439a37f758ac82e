"""Move Travel: the same poses, with the travel on another carrier."""

from ...algorithms.blending.travel import Carrier, move_travel
from ...algorithms.numerics.progress import Progress
from ..options import Option
from .step import Given, Made, Settings, Step

CARRIERS = {
    "HIPS": ("Hips", "The hips carry all the travel"),
    "ROOT": ("Root Bone", "The bone above the hips follows them on the ground"),
    "OBJECT": ("Object", "The armature object follows the hips on the ground"),
}
OPTIONS = {"to": Option("To", "What carries the travel", "HIPS", choices=CARRIERS)}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    motion = move_travel(given.take.motion, given.take.anatomy, Carrier[settings["to"]])
    place = settings["to"].lower()
    return Made(motion, f"the travel is on the {place}", suffix=f"on {place}")


STEP = Step(
    "move_travel",
    "Move Travel",
    "Move the travel over the ground to another carrier, in a new action with the same poses",
    "EMPTY_AXIS",
    "moved",
    _apply,
    OPTIONS,
    cost=0.3,
    prefix="travel",
)
