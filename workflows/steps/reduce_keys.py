"""Reduce Keys: few Bezier keys within a tolerance."""

from ...algorithms.keys import reduction
from ...algorithms.keys import splines as keys_splines
from ...algorithms.motion import model
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ..job import counted
from ..options import DISTANCE, Option
from .step import Given, Made, Settings, Step

OPTIONS = {
    "tolerance": Option(
        "Tolerance",
        "How far any joint may end up from where it was",
        0.005,
        0,
        1000,
        look={"soft_max": 0.05, "step": 0.1, "precision": 4, **DISTANCE},
    )
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...scene.controls import mechanism_of
    from ...scene.writing import changed_curves

    take = given.take
    if mechanism_of(take.rig):
        reduction.check_tolerance(settings["tolerance"])
        return Made(take.motion, "the controls' keys reduced", tolerance=settings["tolerance"])
    # Without NaN, flipped signs or wrapped angles.
    curves = {**take.curves, **changed_curves(take, take.motion)}
    if take.rig is not take.rig.keyed:  # the object's curves include its parent's motion
        curves = {
            channel: values for channel, values in curves.items() if channel[0] != model.OBJECT
        }
    splines = reduction.reduce_keys(curves, take.rig.to_motion, settings["tolerance"], progress)
    if all(len(keys) == 1 for components in splines.values() for keys in components):
        ends = np.array([0, take.timing.count - 1])  # or a motionless take would have no length
        splines = {
            channel: tuple(
                keys_splines.Keys(ends, keys.values[[0, 0]], np.zeros(2)) for keys in components
            )
            for channel, components in splines.items()
        }
    kept = sum(len(keys) for components in splines.values() for keys in components)
    return Made(take.motion, f"{counted(kept, 'key')} kept", splines=splines)


STEP = Step(
    "reduce_keys",
    "Reduce Keys",
    "Replace the dense keys with a few Bezier keys that can be edited, in a new action",
    "MOD_DECIM",
    "reduced",
    _apply,
    OPTIONS,
    cost=3,
    prefix="",
)
