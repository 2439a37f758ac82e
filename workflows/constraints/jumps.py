"""Making a jump of the current take higher or longer."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...algorithms.body.mass import centre_of_mass
from ...algorithms.constraints.flight import find_flights
from ...algorithms.constraints.jump import change_jump
from ...algorithms.feet.contacts import require_feet
from ...algorithms.feet.foot_constraints import stances
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward
from ...algorithms.numerics.progress import Progress, stage
from ...scene import takes
from ...scene.units import length_text
from ..editing.saving import Retimed
from ..job import Commit, Job, Outcome
from .fitting import check_free, slip_warning
from .goals import second_at

OTHER_GRAVITY = 1.5  # the factor between the capture's and the scene's, from which it is said


def change(armature: Object, frame: float, higher: float, longer: float) -> Job[Outcome]:
    """Changes the jump nearest to the frame."""
    take, gravity = takes.current_take(armature), bpy.context.scene.gravity.length
    at = second_at(take, frame) * take.timing.rate
    require_feet(take.anatomy)
    check_free(take, [])
    if not gravity > 0:
        raise UserError("The scene has no gravity: set it in the Scene properties")

    def compute(progress: Progress) -> Commit[Outcome]:
        motion, anatomy = take.motion, take.anatomy
        planted = stances(motion, anatomy, take.contacts)
        centres = centre_of_mass(forward(motion), anatomy)
        if not (flights := find_flights(centres, anatomy, planted, motion.rate)):
            raise UserError("The take has no jump: if it has, free the feet with Correct Contact")
        flight = min(flights, key=lambda each: abs(np.clip(at, each.take_off, each.landing) - at))
        told = stage(progress, 0.2, 0.9)
        jumped = change_jump(motion, anatomy, planted, flight, (higher, longer), gravity, told)
        timing = replace(take.timing, count=len(jumped.motion))
        result = Retimed.of(take, jumped.motion, jumped.positions / motion.rate, timing)

        def commit() -> Outcome:
            warnings = result.write(f"{take.name} jump") + slip_warning(take, jumped.slip)
            if not 1 / OTHER_GRAVITY < flight.fall / gravity < OTHER_GRAVITY:
                warnings += (
                    f"The capture falls at {flight.fall:.3g} units a second squared, and the "
                    f"scene's gravity is {gravity:.3g}: check the rig's size and rate.",
                )
            old, new = jumped.old, jumped.new
            return Outcome(
                f"The jump at frame {take.timing.frames()[flight.take_off]:.0f} rises "
                f"{length_text(new.rise)} and flies for {new.seconds:.2f} s, from "
                f"{length_text(old.rise)} and {old.seconds:.2f} s",
                warnings,
            )

        return commit

    return Job(compute)
