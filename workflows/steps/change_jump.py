"""Change Jump: higher or longer, under the scene's gravity."""

from dataclasses import replace

from ...algorithms.body import cycles, mass
from ...algorithms.feet import contacts, foot_constraints
from ...algorithms.motion import kinematics
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress, stage
from ..constraints import fitting, goals
from ..options import DISTANCE, Option
from .step import Given, Made, Settings, Step

OTHER_GRAVITY = 1.5  # the factor between the capture's and the scene's, from which it is said
ADDED = {"soft_min": -1, "soft_max": 2, "step": 1, **DISTANCE}
OPTIONS = {
    "higher": Option("Higher", "What is added to the jump's height", 0.0, look=ADDED),
    "longer": Option("Longer", "What is added to the jump's length", 0.0, look=ADDED),
    "frame": Option("Frame", "A frame in or near the jump", 0.0, look={"precision": 1}, once=True),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.constraints.flight import find_flights
    from ...algorithms.constraints.jump import change_jump

    take, gravity, length = given.take, given.scene.gravity, given.scene.length
    motion, anatomy = take.motion, take.anatomy
    at = goals.second_at(take, settings["frame"]) * take.timing.rate
    contacts.require_feet(anatomy)
    fitting.require_free(given, [])
    if not gravity > 0:
        raise UserError("The scene has no gravity: set it in the Scene properties")
    planted = foot_constraints.stances(motion, anatomy, take.contacts)
    centres = mass.centre_of_mass(kinematics.forward(motion), anatomy)
    if not (flights := find_flights(centres, anatomy, planted, motion.rate)):
        raise UserError("The take has no jump: if it has, free the feet with Correct Contact")
    flight = min(flights, key=lambda each: abs(np.clip(at, each.take_off, each.landing) - at))
    added, told = (settings["higher"], settings["longer"]), stage(progress, 0.2, 0.9)
    jumped = change_jump(motion, anatomy, planted, flight, added, gravity, told)
    warnings, old, new = fitting.doubts(given, [], jumped.slip), jumped.old, jumped.new
    if not 1 / OTHER_GRAVITY < flight.fall / gravity < OTHER_GRAVITY:
        warnings += (
            f"The capture falls at {flight.fall:.3g} units a second squared, and the "
            f"scene's gravity is {gravity:.3g}: check the rig's size and rate.",
        )
    return Made(
        jumped.motion,
        f"the jump at frame {take.timing.frames()[flight.take_off]:.0f} rises {length(new.rise)} "
        f"and flies for {new.seconds:.2f} s, from {length(old.rise)} and {old.seconds:.2f} s",
        warnings,
        timing=replace(take.timing, count=len(jumped.motion)),
        times=jumped.positions / motion.rate,
        repeats=None if cycles.is_loop(jumped.motion, anatomy) else False,
    )


STEP = Step(
    "change_jump",
    "Change Jump",
    "Make the jump nearest to this frame higher or longer, under the scene's gravity",
    "SPHERECURVE",
    "jump",
    _apply,
    OPTIONS,
    in_batch=False,
    fits_scene=True,
)
