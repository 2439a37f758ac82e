"""Warp: a bone to a target, or the body to a pose, with the change spread smoothly."""

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...algorithms.numerics.progress import Progress
from ..constraints import fitting, goals
from ..job import counted
from ..options import SECONDS, Option
from .step import Given, Made, Settings, Step

POSED = 1e-3  # sizes or radians by which a pose must differ from the take's
OPTIONS = {
    "bone": Option("Bone", "The bone to move", "", names="bones", once=True),
    "frame": Option(
        "Frame", "When the bone is at the target", 0.0, look={"precision": 1}, once=True
    ),
    "target": Option(
        "Target", "Where the bone's head goes, in the world", (0.0, 0.0, 0.0), once=True
    ),
    "falloff": Option(
        "Falloff",
        "The time on each side in which the change dies away",
        0.5,
        least=0.01,
        look={"soft_max": 3, **SECONDS},
    ),
    "use_pose": Option("To the Pose", "Take on the present pose instead", False, once=True),
}


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.constraints.warp import Key, warp

    if settings["use_pose"]:
        return _to_pose(given, settings, progress)
    take, targets = given.take, [(k["name"], k["frame"], k["target"]) for k in settings["more"]]
    if settings["bone"] or not targets:
        targets.insert(0, (settings["bone"], settings["frame"], settings["target"]))
    if not np.isfinite([place for _, _, place in targets]).all():
        raise UserError("The target is not a place: give three finite numbers")
    keys = [
        Key(
            goals.second_at(take, frame),
            settings["falloff"],
            goals.bone_named(take, bone),
            np.array(place),
        )
        for bone, frame, place in targets
    ]
    fitting.require_free(given, [key.bone for key in keys])
    warped = warp(take.motion, take.anatomy, keys, take.contacts, progress)
    misses = [
        (f'"{bone}"', miss, frame)
        for (bone, frame, _), miss in zip(targets, warped.misses, strict=True)
    ]
    note = f"warped through {counted(len(keys), 'key')}"
    return Made(warped.motion, note, fitting.doubts(given, misses, warped.slip))


def _to_pose(given: Given, settings: Settings, progress: Progress) -> Made:
    """Only channels that the take keys can differ from it: the others hold any pose as it is."""
    from ...algorithms.constraints.displacement import poses_at
    from ...algorithms.constraints.warp import PoseKey, warp
    from ...algorithms.motion import gaps
    from ...algorithms.motion.kinematics import forward

    take, rig, pose = given.take, given.take.rig, settings["pose"]
    time = goals.second_at(take, settings["frame"])
    posed = {c: np.array([pose.get(rig.path(c), rig.resting(c))]) for c in take.curves}
    wanted = gaps.bridged(rig.to_motion(posed))
    old, new = forward(poses_at(take.motion, np.array([time * take.motion.rate]))), forward(wanted)
    moved = np.abs(new.heads - old.heads).max() / take.anatomy.size
    if max(moved, np.abs(new.axes - old.axes).max() / np.abs(old.axes).max()) < POSED:
        raise UserError(
            "The pose is the take's own: pose the character with Auto Keying off, or choose an "
            "empty as the target"
        )
    key = PoseKey(time, settings["falloff"], wanted)
    warped = warp(take.motion, take.anatomy, [key], take.contacts, progress)
    note = f"warped to the pose at frame {settings['frame']:g}"
    return Made(warped.motion, note, fitting.doubts(given, [], warped.slip))


STEP = Step(
    "warp",
    "Warp",
    "Move a bone to the target, or take on the present pose, and spread the change smoothly",
    "MOD_WARP",
    "warped",
    _apply,
    OPTIONS,
    kept={"more": (), "pose": None},
    in_batch=False,
)
