"""Warping the current take, and solving goals over it. Both keep its timing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...algorithms.constraints import spacetime
from ...algorithms.constraints import warp as warping
from ...algorithms.constraints.displacement import poses_at
from ...algorithms.constraints.warp import Key, PoseKey
from ...algorithms.motion import gaps
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.progress import Progress, stage
from ...scene import takes, writing
from ...scene.armatures import constrained, read_rig
from ...scene.rig import Channel, Values
from ...scene.takes import Take
from ...scene.units import length_text
from .. import results
from ..job import Commit, Job, Outcome, counted
from .goals import Goal, bone_named, demands_of, second_at

MET = 0.005  # sizes of miss, up to which nothing is said
POSED = 1e-3  # sizes or radians by which a pose must differ from the take's

Pose = Mapping[str, Values]  # by data path


@dataclass(frozen=True)
class Target:
    bone: str
    frame: float
    place: Values


@dataclass(frozen=True, kw_only=True)
class Fitted(Outcome):
    misses: tuple[float, ...]  # for each target or goal, at its worst


def present_pose(armature: Object) -> dict[str, Values]:
    rig = read_rig(armature, {})
    return {rig.path(channel): tuple(rig.resting(channel).tolist()) for channel in rig.channels()}


def warp(armature: Object, targets: Sequence[Target], falloff: float) -> Job[Fitted]:
    take = takes.current_take(armature)
    if not np.isfinite([target.place for target in targets]).all():
        raise UserError("The target is not a place: give three finite numbers")
    keys = [
        Key(second_at(take, each.frame), falloff, bone_named(take, each.bone), np.array(each.place))
        for each in targets
    ]
    check_free(take, [key.bone for key in keys])

    def compute(progress: Progress) -> Commit[Fitted]:
        warped = warping.warp(take.motion, take.anatomy, keys, take.contacts, progress)
        labels = [f'"{target.bone}"' for target in targets]
        misses = zip(labels, warped.misses, [target.frame for target in targets], strict=True)
        message = f"Warped through {counted(len(keys), 'key')}"
        return _saving(take, "warped", warped.motion, message, list(misses), warped.slip)

    return Job(compute)


def warp_to_pose(armature: Object, pose: Pose, frame: float, falloff: float) -> Job[Fitted]:
    """Only channels that the take keys can differ from it: the others hold any pose as it is."""
    take = takes.current_take(armature)
    time, rig = second_at(take, frame), take.rig
    posed: dict[Channel, Values] = {c: pose[rig.path(c)] for c in take.curves}
    wanted = gaps.bridged(rig.to_motion({c: np.array([values]) for c, values in posed.items()}))
    old = forward(poses_at(take.motion, np.array([time * take.motion.rate])))
    new = forward(wanted)
    scale = np.abs(old.axes).max()
    moved = np.abs(new.heads - old.heads).max() / take.anatomy.size
    if max(moved, np.abs(new.axes - old.axes).max() / scale) < POSED:
        raise UserError(
            "The pose is the take's own: pose the character with Auto Keying off, or choose an "
            "empty as the target"
        )

    def compute(progress: Progress) -> Commit[Fitted]:
        key = PoseKey(time, falloff, wanted)
        warped = warping.warp(take.motion, take.anatomy, [key], take.contacts, progress)
        message = f"Warped to the pose at frame {frame:g}"
        return _saving(take, "warped", warped.motion, message, [], warped.slip)

    return Job(compute)


def solve_goals(armature: Object, goals: Sequence[Goal]) -> Job[Fitted]:
    if not goals:
        raise UserError("There is no goal to solve: add one with the plus button")
    take = takes.current_take(armature)
    owned = [(goal, each) for goal in goals for each in demands_of(take, goal)]
    demands = [demand for _, demand in owned]
    check_free(take, [demand.bone for demand in demands])

    def compute(progress: Progress) -> Commit[Fitted]:
        told = stage(progress, 0, 0.95)
        fitted = spacetime.meet(take.motion, take.anatomy, demands, take.contacts, told)
        misses = []
        for goal in goals:
            own = [m for (owner, _), m in zip(owned, fitted.misses, strict=True) if owner is goal]
            worst = max(own, key=lambda miss: miss.distance, default=spacetime.Miss(0, 0, False))
            label = goal.label + (", in a flight that keeps its arc," if worst.in_flight else "")
            frame = take.timing.first + worst.sample * take.timing.step
            misses.append((label, worst.distance, frame))
        message = f"Solved {counted(len(goals), 'goal')}"
        return _saving(take, "fitted", fitted.motion, message, misses, fitted.slip)

    return Job(compute)


def check_free(take: Take, bones: Sequence[int]) -> None:
    """The legs count too, since they keep the feet planted."""
    skeleton = take.rig.skeleton
    ends = [*bones, *(leg.lower for leg in take.anatomy.legs)]
    names = [skeleton.names[above] for bone in ends for above in skeleton.chain(bone)]
    if bound := constrained(take.armature, names, limits_too=False):
        raise UserError(
            f'A constraint or driver moves "{bound[0] or take.armature.name}": use Bake Action '
            "with Visual Keying and Clear Constraints first"
        )


def slip_warning(take: Take, slip: float) -> tuple[str, ...]:
    dragged = slip > 2 * MET * take.anatomy.size
    return (f"A planted foot is dragged by {length_text(slip)}.",) if dragged else ()


def _saving(
    take: Take,
    suffix: str,
    motion: Motion,
    message: str,
    misses: Sequence[tuple[str, float, float]],
    slip: float,
) -> Callable[[], Fitted]:
    """`misses` holds a label, a distance and a frame for each."""
    curves = writing.changed_curves(take, motion)

    def commit() -> Fitted:
        slot = writing.derive_alike(take, f"{take.name} {suffix}", curves)
        warnings = tuple(
            f"{label} is out of reach: it misses by {length_text(distance)} at frame {frame:.0f}."
            for label, distance, frame in misses
            if distance > MET * take.anatomy.size
        )
        warnings += slip_warning(take, slip) + results.adopt(take, slot, take.timing)
        return Fitted(message, warnings, misses=tuple(distance for _, distance, _ in misses))

    return commit
