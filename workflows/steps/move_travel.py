"""Move Travel: the same poses, with the travel on another carrier."""

from ...algorithms.blending import travel
from ...algorithms.blending.settings import Carried
from ...algorithms.numerics.progress import Progress
from ..options import Option
from .step import Given, Made, Settings, Step, contacts_of

CARRIERS = {
    "HIPS": ("Hips", "The hips carry all the travel"),
    "ROOT": (
        "Root Bone",
        "The bone above the hips follows them on the ground. It is added if missing",
    ),
    "OBJECT": ("Object", "The armature object follows the hips on the ground"),
}
CARRIED = {
    "forward": Option(
        "Forward",
        "The root or the object travels the way in which the take sets out",
        Carried.forward,
    ),
    "sideways": Option("Sideways", "It also travels across that way", Carried.sideways),
    "height": Option("Height", "It rises with jumps and stairs", Carried.height),
    "turning": Option("Turning", "It turns with the body", Carried.turning),
}
OPTIONS = {"to": Option("To", "What carries the travel", "HIPS", choices=CARRIERS), **CARRIED}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, carried = given.take, Carried(**{name: settings[name] for name in CARRIED})
    contacts = contacts_of(take) if carried.height else None
    motion = travel.move_travel(
        take.motion, take.anatomy, travel.Carrier[settings["to"]], carried, contacts
    )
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
