"""The numbers that are set by eye and kept with a bone map."""

import math

from ..options import DISTANCE, Option

ANGLE = {"subtype": "ANGLE"}
LENGTH = {"soft_min": -0.5, "soft_max": 0.5, "step": 0.2, **DISTANCE}
OPTIONS = {
    "arm_spacing": Option(
        "Arm Spacing", "How far the arms are turned away from the body", 0.0, -1.6, 1.6, look=ANGLE
    ),
    **{
        name: Option(name.replace("_", " ").title(), description, 0.0, -1e4, 1e4, look=LENGTH)
        for name, description in {
            "leg_spacing": "How far each foot is moved outwards",
            "hips_forward": "How far the hips are moved ahead, while the feet stay",
            "hips_up": "How far the hips are raised over the feet, as far as the legs reach",
            "feet_forward": "How far the feet are moved ahead, while the hips stay",
            "feet_up": "How far the soles, and the body with them, are raised off the floor",
        }.items()
    },
}
TURN = Option(
    "Rest Pose",
    "Turns this bone and those below it, about the left, back and up of the character in a T-pose",
    (0.0, 0.0, 0.0),
    -2 * math.pi,
    2 * math.pi,
)
