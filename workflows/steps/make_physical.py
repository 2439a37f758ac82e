"""Make Physical: free fall in the air, and balance on the ground."""

from dataclasses import replace

from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ...algorithms.physics.world import EARTH, World
from ..constraints import fitting
from ..options import Option, frame_range
from .step import Given, Made, Settings, Step, outside

HANDS = {"LEFT": (0,), "RIGHT": (1,), "BOTH": (0, 1)}
OPTIONS = {
    "keep": Option(
        "Keep",
        "What stays of a jump whose height and time do not agree",
        "AUTO",
        choices={
            "AUTO": ("Automatic", "The timing, unless the height would change by over 15 cm"),
            "TIMING": ("Timing", "It rises as high as its time in the air takes"),
            "HEIGHT": ("Height", "It takes the time that its height does, and what follows moves"),
        },
    ),
    "hold": Option(
        "Hold",
        "The hands that stay on their paths, as when they reach for something",
        "NONE",
        choices={
            "NONE": ("No Hand", "The arms may move to keep the balance"),
            "LEFT": ("Left Hand", "The left hand stays on its path"),
            "RIGHT": ("Right Hand", "The right hand stays on its path"),
            "BOTH": ("Both Hands", "Both hands stay on their paths"),
        },
    ),
    "weight": Option(
        "Weight (kg)",
        "What the body carries, and leans against",
        0.0,
        0,
        1000,
        look={"soft_max": 40},
    ),
    "hand": Option(
        "Carried In",
        "Where the weight is",
        "RIGHT",
        choices={
            "LEFT": ("Left Hand", "In the left hand"),
            "RIGHT": ("Right Hand", "In the right hand"),
            "BOTH": ("Both Hands", "Half in each hand"),
        },
    ),
    "body_mass": Option(
        "Body (kg)", "The body's own mass, against which the weight counts", 70.0, 1, 10_000
    ),
    "effort": Option(
        "Spare Joints",
        "How much the joints' work counts against the change. More leans further against a weight",
        1.0,
        0,
        10,
        look={"soft_max": 4},
    ),
    "tolerance": Option(
        "Tolerance (m)",
        "How far an adult may be off balance and be left so. Good captures are off by a few cm",
        0.05,
        0,
        1,
        look={"soft_max": 0.2, "step": 1},
    ),
    "gravity": Option("Gravity (m/s²)", "The acceleration of a free fall", EARTH, 0.1, 100),
    "friction": Option(
        "Friction",
        "The ground's grip: 0.1 on ice, 0.8 for shoes on a floor",
        World.friction,
        0.05,
        5,
        look={"soft_max": 1.5},
    ),
    "use_range": Option(
        "Only a Range", "Change only the frames from Start to End", False, of_one_take=True
    ),
    **frame_range(" that may change"),
}
WORLD = ("weight", "hand", "body_mass", "gravity", "friction")


def world_of(settings: Settings, unit: float) -> World:
    sides = HANDS[settings["hand"]]
    load = settings["weight"] / settings["body_mass"] / len(sides)
    loads = load * (0 in sides), load * (1 in sides)
    return World(settings["gravity"], unit, settings["friction"], loads)


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.body.cycles import is_loop
    from ...algorithms.physics.physical import Keep, PhysicalSettings, make_physical
    from ..constraints import physical_report

    take, span = given.take, slice(None)
    anatomy, timing = take.anatomy, take.timing
    if settings["use_range"]:
        frames = timing.frames()
        chosen = (frames > settings["frame_start"] - 1e-3) & (frames < settings["frame_end"] + 1e-3)
        if not chosen.any():
            raise outside(timing)
        span = slice(int(chosen.argmax()), int(chosen.argmax() + chosen.sum()))
    wanted = PhysicalSettings(
        world_of(settings, given.scene.unit),
        Keep[settings["keep"]],
        settings["tolerance"],
        settings["effort"],
        HANDS.get(settings["hold"], ()),
    )
    fitting.require_free(given, [arm.lower for arm in anatomy.arms])
    found = make_physical(take.motion, anatomy, wanted, span, take.contacts, progress)
    timing = replace(timing, count=len(found.motion))
    note = physical_report.note(given, found, wanted)
    made = Made(found.motion, note, physical_report.doubts(given, found, wanted, timing.frames()))
    if np.array_equal(found.positions, np.arange(len(take.motion))):
        return made
    repeats = None if is_loop(found.motion, anatomy) else False
    return replace(made, timing=timing, times=found.positions / timing.rate, repeats=repeats)


STEP = Step(
    "make_physical",
    "Make Physical",
    "Change the take as little as it takes to fall freely in the air and to keep its balance",
    "PHYSICS",
    "physical",
    _apply,
    OPTIONS,
    cost=5.0,
    prefix="physical",
)
