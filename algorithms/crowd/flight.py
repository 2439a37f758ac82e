"""How a member of a flock lies in the air: nose along its line, and banked into turns."""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, unit
from ..numerics.filters import blur
from .trips import Trip, along

CHORD = 0.2  # before and behind, between which the direction is taken
BANK, BANK_SECONDS = 0.7, 0.2  # the steepest in radians, and the blur on it
X, Y, Z = np.eye(3)


def attitudes(trip: Trip, times: Array) -> Array:
    """Quaternions, at evenly spaced times, for a body whose nose is along -Y."""
    distances, step = trip.timetable.at(times), times[1] - times[0]
    x, y, z = unit(along(trip.line, distances + CHORD) - along(trip.line, distances - CHORD)).T
    yaw = np.unwrap(np.arctan2(x, -y))
    # The curvature counts, so that a slow flock banks like a quick one.
    usual_speed = np.gradient(distances, step).max()
    lean = blur(BANK * np.tanh(np.gradient(yaw, step) / usual_speed), BANK_SECONDS / step)
    heading = rotations.multiply(rotations.about(Z, yaw), rotations.about(X, -np.arcsin(z)))
    return rotations.multiply(heading, rotations.about(Y, lean))
