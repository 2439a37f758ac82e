"""What the parts of a body are called."""

from enum import Enum

LIMB_ROLES = {"legs": ("thigh", "shin", "foot", "toe"), "arms": ("upper_arm", "forearm", "hand")}
SIDES = ("left", "right")
ROLES = (
    *("hips", "chest", "head"),
    *(f"{side}_{role}" for roles in LIMB_ROLES.values() for side in SIDES for role in roles),
)


class Part(Enum):
    """Every bone belongs to exactly one part."""

    TORSO = "Torso"
    HEAD = "Head"
    LEFT_ARM = "Left Arm"
    RIGHT_ARM = "Right Arm"
    LEFT_LEG = "Left Leg"
    RIGHT_LEG = "Right Leg"

    @property
    def roles(self) -> tuple[str, ...]:
        if self in (Part.TORSO, Part.HEAD):
            return ("hips", "chest") if self is Part.TORSO else ("head",)
        side, kind = self.name.lower().split("_")
        return tuple(f"{side}_{role}" for role in LIMB_ROLES[f"{kind}s"])


POINTS = ("left_heel", "left_toe", "right_heel", "right_toe")

HANDLE_JOINTS = {
    "HAND": ("arms", 2),
    "ELBOW": ("arms", 1),
    "FOOT": ("legs", 2),
    "KNEE": ("legs", 1),
}
PARTS = ("HIPS", "HEAD", *(f"{side.upper()}_{joint}" for joint in HANDLE_JOINTS for side in SIDES))
