"""Pose Hands: fingers for a capture that has none."""

from ...algorithms.body.roles import SIDES
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics import arrays
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ..options import SECONDS, Option, frame_range
from .step import Given, Made, Settings, Step, outside

KEEP = "KEEP"
POSES = {
    KEEP: ("Unchanged", "Leave the fingers as they are"),
    "RELAXED": ("Relaxed", "Slightly curled, as a hand hangs"),
    "FIST": ("Fist", "Clenched, with the thumb across the fingers"),
    "GRIP": ("Grip", "Closed around a handle"),
    "POINT": ("Point", "A fist with the index finger straight"),
}
OPTIONS = {
    **{
        side: Option(side.title(), f"The pose of the {side} hand", "RELAXED", choices=POSES)
        for side in SIDES
    },
    "use_range": Option(
        "Frame Range", "Hold the pose in these frames only", False, of_one_take=True
    ),
    **frame_range(),
    "falloff": Option(
        "Falloff",
        "How long a hand takes to close before the range and open after it",
        0.2,
        0,
        60,
        look=SECONDS,
    ),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.retargeting.hand_poses import hand_pose, with_hand_pose

    take, motion = given.take, given.take.motion
    chosen = {side: settings[name] for side, name in enumerate(SIDES) if settings[name] != KEEP}
    if not chosen:
        raise UserError("Both hands are left unchanged: choose a pose for one")
    shares = np.ones(len(motion))
    if settings["use_range"]:
        start, end = (take.timing.seconds_at(settings[f"frame_{e}"]) for e in ("start", "end"))
        away = np.maximum(start - take.timing.seconds(), take.timing.seconds() - end)
        away -= 1e-3 / motion.rate  # rounding leaves no end of the range out
        if start > end or away.min() > 1 / motion.rate:
            raise outside(take.timing)
        shares = arrays.ease(1 - away / max(settings["falloff"], 1e-9))
    done, warnings = [], []
    for side, pose in chosen.items():
        if posed := take.anatomy.arms and hand_pose(motion, take.anatomy, side, pose):
            given.require_free(posed)
            motion = with_hand_pose(motion, posed, shares)
            done.append(f"{SIDES[side]} {pose.lower()}")
        else:
            warnings.append(f"No fingers were found on the {SIDES[side]} hand")
    if not done:
        raise UserError("No fingers were found: if the rig has some, check its hands in Bone Roles")
    return Made(motion, f"hands posed ({', '.join(done)})", tuple(warnings))


STEP = Step(
    "pose_hands",
    "Pose Hands",
    "Give the fingers a pose, within the preview range if there is one",
    "VIEW_PAN",
    "hands",
    _apply,
    OPTIONS,
    cost=0.1,
    prefix="hands",
)
