"""Carrying on from the last step: what differs at the seam fades out during the new one."""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, dot, ease
from . import features as f

FADE = 0.45  # seconds for the body; what is left at a step's end passes to the next
SPEED_FADE = 0.25
FOOT_FADE = 0.2  # seconds for a foot's height and tilt
SWING = 0.6  # sizes of swing in which a foot returns to its own line
SWING_SECONDS = 0.35  # or as far as it swings in this time, if that is more
ROOMY_SWING = 0.3  # sizes of swing, at which a foot and the root give way alike
BRAKING = (0.05, 0.15)  # the least and the most seconds in which a foot takes up its own velocity


def joined(pose: Array, velocities: Array, rows: Array, duration: float) -> Array:
    """`rows` begin in `pose` and at its `velocities`. A foot's offset only changes in the air."""
    times, rows = np.linspace(0, duration, len(rows)), rows.copy()

    def slope(values: Array) -> Array:
        return (2 * values[1] - 1.5 * values[0] - 0.5 * values[2]) / times[1]

    def fade(columns: slice | list[int], seconds: float, speed_seconds: float) -> None:
        values = rows[:, columns]
        push = times * np.maximum(1 - times / speed_seconds, 0) ** 2
        rows[:, columns] += np.outer(
            1 - ease(times / seconds), pose[columns] - values[0]
        ) + np.outer(push, velocities[columns] - slope(values))

    fade(f.BODY, FADE, SPEED_FADE)
    fade([f.HEADING], duration, min(SPEED_FADE, duration))

    balls, turns, planted = f.balls_of(rows), f.foot_turns_of(rows), rows[:, f.PLANTED] > 0.5
    places, lowest = f.flat(balls), np.minimum(balls[..., 2], f.balls_of(pose)[:, 2].clip(None, 0))
    swung = np.cumsum(np.abs(np.diff(places, axis=0, prepend=places[:1])) * ~planted, axis=0)
    fastest = np.diff(swung, axis=0).max(axis=0) / times[1]
    left = 1 - ease(swung / np.maximum(SWING, SWING_SECONDS * fastest))
    braking = np.where(planted.any(axis=0), times[planted.argmax(axis=0)], 1).clip(*BRAKING)
    coasted = braking / 2 * (1 - np.maximum(1 - times[:, None] / braking, 0) ** 2)
    surplus = (f.flat(f.balls_of(velocities)) - slope(places)) * ~planted[0]
    f.set_flat(balls, places + left * (f.flat(f.balls_of(pose)) - places[0] + coasted * surplus))

    twist = rotations.multiply(f.foot_turns_of(pose), rotations.inverse(turns[0]))
    turns[:] = f.yawed(turns, left * rotations.to_rotvec(twist)[:, 2])
    turns *= np.where(dot(turns[0], f.foot_turns_of(pose)) < 0, -1, 1)[:, None]
    fade(f.FOOT_TURNS, FOOT_FADE, FOOT_FADE)
    for side, seconds in enumerate(np.where(planted[0], FOOT_FADE, braking + BRAKING[0])):
        fade([f.BALLS.start + 3 * side + 2], seconds, seconds)
    balls[..., 2] = np.maximum(balls[..., 2], np.minimum(lowest, 0))
    return rows


def closed(rows: Array, duration: float, pose: Array, velocities: Array) -> Array:
    """`rows` end in `pose` and at its `velocities`, which are seen from the root. They begin as
    they did. Where a foot has no swing in which to get there, the root ends elsewhere instead.
    """
    rows, times = rows.copy(), np.linspace(0, duration, len(rows))
    balls, planted = f.balls_of(rows), rows[:, f.PLANTED] > 0.5
    grown, left = ease(times / duration)[:, None], (duration - times)[:, None]
    swung = np.cumsum(np.abs(np.diff(f.flat(balls), axis=0, prepend=0)) * ~planted, axis=0)
    swung -= swung[0]

    def wanted() -> tuple[Array, Array]:
        root, heading = f.root_of(rows[-1]), rows[-1, f.HEADING]
        now, later = f.carried(np.array([pose, pose + velocities]), root, heading)
        later -= now
        for values in (now, later):
            f.foot_turns_of(values)[:] *= signs
        return now, later

    signs = np.ones((2, 1))
    signs = np.where(dot(f.foot_turns_of(wanted()[0]), f.foot_turns_of(rows[-1])) < 0, -1, 1)[
        :, None
    ]
    misses, says = f.flat(balls[-1] - f.balls_of(wanted()[0])), 1 / (swung[-1] ** 2 + 1e-6)
    shift = says @ misses / (says.sum() + 1 / ROOMY_SWING**2)
    rows[:, f.X : f.HEADING] += grown * (shift.real, shift.imag)

    pose, velocities = wanted()
    shares, seconds = np.tile(grown, len(pose)), np.full(len(pose), min(SPEED_FADE, duration))
    for side in (0, 1):
        level = slice(f.BALLS.start + 3 * side, f.BALLS.start + 3 * side + 2)
        shares[:, level] = ease(swung[:, [side]] / swung[-1, side]) if swung[-1, side] else grown
        seconds[level] = left[planted[:, side]].min(initial=seconds[0]) + times[1]
    shares[:, [f.DISTANCE, *range(f.PLANTED.start, f.PLANTED.stop)]] = 0
    rows += shares * (pose - rows[-1])
    slopes = (1.5 * rows[-1] - 2 * rows[-2] + 0.5 * rows[-3]) / times[1]
    rows -= left * np.maximum(1 - left / seconds, 0) ** 2 * (velocities - slopes) * (shares[-1] > 0)
    return rows
