"""The orders in which models list their joints."""

from dataclasses import dataclass

from ...body.roles import SIDES

# SMPL's joints, in its order
BODY = (
    *("pelvis", "left_hip", "right_hip", "spine1", "left_knee", "right_knee", "spine2"),
    *("left_ankle", "right_ankle", "spine3", "left_foot", "right_foot", "neck"),
    *("left_collar", "right_collar", "head", "left_shoulder", "right_shoulder"),
    *("left_elbow", "right_elbow", "left_wrist", "right_wrist"),
)
PALMS = ("left_hand", "right_hand")


@dataclass(frozen=True)
class Layout:
    label: str
    names: tuple[str, ...]
    counts: tuple[
        int, ...
    ]  # of the joints in arrays that start with these; fingers or faces follow
    rate: float = 30.0  # that is assumed


def _pairs(joints: str) -> tuple[str, ...]:
    return tuple(f"{side}_{joint}" for joint in joints.split() for side in SIDES)


def _along(side: str, joints: str) -> tuple[str, ...]:
    return tuple(f"{side}_{joint}" for joint in joints.split())


LAYOUTS = {
    "COCO": Layout(
        "COCO", ("nose", *_pairs("eye ear shoulder elbow wrist hip knee ankle")), (17, 133)
    ),
    "H36M": Layout(
        "Human3.6M",
        (
            *("pelvis", *_along("right", "hip knee ankle"), *_along("left", "hip knee ankle")),
            *("spine", "thorax", "nose", "head_top"),
            *(*_along("left", "shoulder elbow wrist"), *_along("right", "shoulder elbow wrist")),
        ),
        (17,),
    ),
    "HUMANML3D": Layout("HumanML3D", BODY, (22,), rate=20.0),
    "SMPL": Layout("SMPL", BODY + PALMS, (24, 45)),
    "SMPLX": Layout("SMPL-H or SMPL-X", BODY, (52, 55, 73, 127)),
    "MEDIAPIPE": Layout(
        "MediaPipe",
        (
            "nose",
            *(name for side in SIDES for name in _along(side, "eye_inner eye eye_outer")),
            *(*_pairs("ear"), "mouth_left", "mouth_right"),
            *_pairs("shoulder elbow wrist pinky index thumb hip knee ankle heel foot_index"),
        ),
        (33, 543, 553),
    ),
}
COUNTS = frozenset(count for layout in LAYOUTS.values() for count in layout.counts)
