"""Stand-ins for the starts, stops and changes of gait that the examples lack."""

from dataclasses import replace

import numpy as np

from ..body.anatomy import Z_UP
from ..numerics.arrays import Array, ease, unit
from . import features as f
from .analysis import RATE
from .features import Coding, Example
from .pieces import Piece
from .support import FEET

SECONDS = (0.3, 0.3)  # on both feet and on one, between standing and the middle of a step
PACE = 0.45  # sizes a second at which a start ends and a stop begins
FEET_APART = 0.085  # sizes from the middle to each standing foot
BALLS_AHEAD = 0.075  # sizes in front of a standing body's centre
STANDING_LEG = 0.993  # of its length
PIVOT_SECONDS = (0.8, 0.25)  # for a turn on the spot, and more for each radian
PIVOT_SWINGS = ((0.08, 0.46), (0.54, 0.92))  # the shares of it in which each foot is up
PIVOT_LIFT = 0.035  # sizes


def halves(run: Example) -> tuple[Example, Example]:
    """A running step cut over its foot: the way down to a walk, and the way up from one."""
    piece, middle = run.piece, run.keys[1:3].mean()
    second, foot = (piece.keys[1] + piece.keys[2]) / 2, piece.foot
    down = replace(piece, string=f"F{foot}", keys=(*piece.keys[:2], second))
    up = replace(piece, string=f"{foot}F", keys=(second, *piece.keys[2:]))
    return (
        Example(down, run.rows, np.r_[run.keys[:2], middle]),
        Example(up, f.seen_from(run.rows, run.at(middle)[0]), np.r_[middle, run.keys[2:]]),
    )


def standing(coding: Coding, steps: list[Example]) -> Array:
    """A pose from two steps that start over the left and the right foot.

    Each leg is as it is while it bears the body, and the rest is the mean of the two.
    """
    anatomy, skeleton = coding.anatomy, coding.template.skeleton
    over = np.vstack([step.at(step.keys[0]) for step in steps])
    pose = over.mean(axis=0)
    bones = np.nonzero(coding.varying)[0]
    for side, leg in enumerate(anatomy.legs):
        columns = (
            len(pose) - len(bones) + np.flatnonzero(np.isin(bones, skeleton.subtree(leg.upper)))
        )
        pose[columns] = over[side, columns]
        f.balls_of(pose)[side] = BALLS_AHEAD, FEET_APART * (1 - 2 * side), 0
        f.foot_turns_of(pose)[side] = unit(f.foot_turns_of(over)[side, side])
    pose[f.HIPS][1] = 0
    pose[f.HIPS] += _room_to_rise(coding, pose) * Z_UP
    return pose


def _room_to_rise(coding: Coding, pose: Array) -> float:
    """A runner's legs are bent while they bear."""
    joints = coding.leg_joints(pose[None])[0]
    legs = np.linalg.norm(np.diff(joints, axis=1), axis=2).sum(axis=1)
    reach = joints[:, 0] - coding.ankles_of(pose[None])[0]
    heights = np.sqrt(np.maximum((STANDING_LEG * legs) ** 2 - np.abs(f.flat(reach)) ** 2, 0))
    return float((heights - reach[:, 2]).min())


def start_and_stop(stand: Array, step: Example) -> tuple[Example, Example]:
    """Between standing and the pose over one foot with which `step` begins."""
    foot, duration = step.piece.foot, sum(SECONDS)
    pose, later = step.at(step.keys[0] + np.arange(2))
    velocity = (later - pose) * RATE
    velocity *= PACE / max(velocity[f.DISTANCE], PACE)
    speed = PACE / 3
    start = Piece(f"SD{foot}", (0, 0.05, SECONDS[0], duration), speed, 0, 0, PACE)
    stop = Piece(f"{foot}DS", (0, SECONDS[1], duration - 0.05, duration), speed, 0, PACE, 0)
    side = FEET.index(foot)
    leaving = _bridge(stand, pose, velocity, side, 1)
    arriving = _bridge(stand, pose, -velocity, side, -1)[::-1]
    return (
        Example(start, leaving, np.array(start.keys) * RATE),
        Example(stop, f.seen_from(arriving, arriving[0]), np.array(stop.keys) * RATE),
    )


def _bridge(stand: Array, pose: Array, velocity: Array, side: int, direction: int) -> Array:
    """Rows from rest in `stand` to `pose` at `velocity`, while the foot on `side` stays."""
    duration = sum(SECONDS)
    times = np.linspace(0, duration, round(duration * RATE) + 1)

    def curve(first: Array, last: Array, slope: Array, seconds: float) -> Array:
        u = np.clip(1 - (duration - times) / seconds, 0, 1)[:, None]
        return first + (last - first) * ease(u) + slope * seconds * u**3 * (u - 1)

    rows = curve(stand, pose, velocity, duration)
    way = direction * PACE * duration / 3 * (times / duration) ** 3
    rows[:, [f.DISTANCE, f.X]], rows[:, [f.Y, f.HEADING]] = way[:, None], 0
    for view in (f.balls_of, f.foot_turns_of):
        last = view(pose)[1 - side].copy()
        last[0] += way[-1] if view is f.balls_of else 0
        view(rows)[:, side] = view(stand)[side]
        view(rows)[:, 1 - side] = curve(
            view(stand)[1 - side], last, view(velocity)[1 - side], SECONDS[1]
        )
    return rows


def pivot(stand: Array, turn: float) -> Array:
    """Rows that turn on the spot from the pose `stand` at the origin, a foot at a time."""
    seconds = PIVOT_SECONDS[0] + PIVOT_SECONDS[1] * abs(turn)
    u = np.linspace(0, 1, round(seconds * RATE) + 1)
    rows, leading = np.tile(stand, (len(u), 1)), int(turn < 0)
    rows[:, f.HEADING] = turn * ease(u)
    for side, (start, end) in zip((leading, 1 - leading), PIVOT_SWINGS, strict=True):
        swing = np.clip((u - start) / (end - start), 0, 1)
        angles, balls = turn * ease(1.3 * swing - 0.15), f.balls_of(rows)[:, side]
        f.set_flat(balls, f.flat(balls) * np.exp(1j * angles))
        balls[:, 2] += PIVOT_LIFT * np.sin(np.pi * swing) ** 2
        f.foot_turns_of(rows)[:, side] = f.yawed(f.foot_turns_of(rows)[:, side], angles)
        rows[:, f.PLANTED.start + side] = (swing == 0) | (swing == 1)
    # The weight goes onto the foot that stays.
    shift = np.sin(2 * np.pi * u) * np.sin(np.pi * u) ** 0.5
    rows[:, f.HIPS.start + 1] -= np.sign(turn) * FEET_APART / 2 * shift
    return rows
