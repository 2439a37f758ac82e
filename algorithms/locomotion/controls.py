"""From a stick's tilt or a leader's place to the velocity that Drive is asked for.

Places and velocities are complex, in the world's units.
"""

import numpy as np

from .graph import Examples

DEAD_ZONE = 0.15  # of a stick's full tilt
NEAR = (0.9, 1.4)  # sizes from a leader, at which one stops and at which one sets off again
CLOSING = 1.0  # seconds in which the rest of the distance would be covered
STEADY = 0.08  # the share by which a velocity must change to count, as no stick or leader is still


def tilted(examples: Examples, stick: complex) -> complex:
    """From the slowest walk to the usual speed of the fastest gait."""
    if not abs(stick) > DEAD_ZONE:
        return 0j
    speeds = examples.speeds()[0], examples.usual_speed(examples.gaits[-1])
    return stick / abs(stick) * float(np.interp(abs(stick), (DEAD_ZONE, 1), speeds))


def chasing(examples: Examples, away: complex, is_going: bool) -> complex:
    """The further `away` the leader is, the faster."""
    if not abs(away) > NEAR[not is_going] * examples.size:
        return 0j
    speed = np.clip((abs(away) - NEAR[0] * examples.size) / CLOSING, *examples.speeds())
    return away / abs(away) * float(speed)


def steadied(velocity: complex, present: complex) -> complex:
    return velocity if abs(velocity - present) > STEADY * abs(present) else present
