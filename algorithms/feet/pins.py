"""Where one foot must be to stand still through its contacts."""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, length, runs, unit
from ..numerics.filters import blur, running
from ..numerics.release import released

RELEASE = 0.25  # seconds in which a free foot returns to its own path
RISE_RELEASE = 0.15  # the same for its height, so that it clears the floor in time
ROLL_RELEASE = 0.15  # the same for its angle, once the heel or the toe has lifted
LARGEST_TWIST = 0.3  # radians; a foot that turns further while planted is pivoting
SAME_FLOOR = 0.05  # sizes within which two steps are on one floor
SINK = 0.006  # sizes by which a step may be lower than the floor, as soles give
NEIGHBOURS = 3  # steps on each side that tell the floor's height
LIFT_SECONDS = 0.03  # the blur on lifting a swinging foot out of the floor


def pinned(
    points: Array,
    planted: Array,
    up: Array,
    rate: float,
    size: float,
    floor: float,
    heel_depth: float,
) -> tuple[Array, Array]:
    """The ankle's new places (frames, 3), and the foot's added turns (frames, 4).

    `points` (frames, 2, 3) and `planted` (frames, 2) are the heel's and the toe's. The foot rolls
    about the heel until the toe is down, then about the toe. Neither goes under `floor`.
    """
    heel, toe = points[:, 0], points[:, 1]
    turns = _held_flat(toe - heel, planted[:, 0] & planted[:, 1], rate)
    heel = toe - rotations.rotate(turns, toe - heel)
    points = np.stack([heel, toe], axis=1)
    stance = planted[:, 0] | planted[:, 1]
    stances = runs(stance)
    if not len(stances):
        return heel, turns

    steps = pivot_steps(points, planted, heel_depth * up)
    slip = np.concatenate([np.zeros((1, 3)), np.cumsum(steps, axis=0)])
    offsets = np.zeros_like(heel)
    for first, stop in stances:
        way = slip[first:stop] - slip[first:stop].mean(axis=0)
        # The ends of a contact are in the air already, so its height is nearer to the lowest.
        offsets[first:stop] = np.percentile(way @ up, 25) * up - way
    heights = (points + offsets[:, None]) @ up
    stood = np.array([heights[first:stop].min() for first, stop in stances])
    floors = np.maximum(stood, _floors(stood, np.diff(stances)[:, 0], size) - SINK * size).clip(
        floor
    )
    for (first, stop), change in zip(stances, floors - stood, strict=True):
        offsets[first:stop] += change * up
    rises = (offsets @ up)[:, None] * up
    offsets = released(offsets - rises, stance, RELEASE * rate)
    offsets += released(rises, stance, RISE_RELEASE * rate)
    lift = _out_of_floor(((points + offsets[:, None]) @ up).min(axis=1), stances, floors, rate)
    return heel + offsets + lift[:, None] * up, turns


def pivot_steps(points: Array, planted: Array, heel_to_ankle: Array) -> Array:
    """The steps (frames - 1, 3) of the point that bears: the toe, or the heel under the ankle."""
    steps, along = np.diff(points, axis=0), unit(points[:, 1] - points[:, 0])
    steps[:, 0] -= np.cross(np.cross(along[:-1], along[1:]), heel_to_ankle)
    held = planted[1:] & planted[:-1]
    on_heel = ~held[:, 1] & (planted[1:, 0] | planted[:-1, 0])
    return np.where(on_heel[:, None], steps[:, 0], steps[:, 1])


def _held_flat(along: Array, flat: Array, rate: float) -> Array:
    """Turns that keep the direction from heel to toe while both are planted."""
    turns = np.zeros_like(along)
    for first, stop in runs(flat & (length(along) > 0)):
        directions = unit(along[first:stop])
        wanted = rotations.to_rotvec(rotations.between(directions, directions.mean(axis=0)))
        # A foot that pivots keeps a part of its turn all along, so that it does not jerk.
        turns[first:stop] = wanted * LARGEST_TWIST / max(length(wanted).max(), LARGEST_TWIST)
    return rotations.from_rotvec(released(turns, flat, ROLL_RELEASE * rate))


def _floors(heights: Array, durations: Array, size: float) -> Array:
    """The floor under each step: the median, over time, of the steps nearby on the same level."""
    around = np.arange(len(heights))[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    inside = (around >= 0) & (around < len(heights))
    around = around.clip(0, len(heights) - 1)
    same = inside & (np.abs(heights[around] - heights[:, None]) < SAME_FLOOR * size)
    order = heights[around].argsort(axis=1)
    ranked = np.take_along_axis(heights[around], order, axis=1)
    time = np.take_along_axis(durations[around] * same, order, axis=1).cumsum(axis=1)
    return ranked[np.arange(len(heights)), (time >= time[:, -1:] / 2).argmax(axis=1)]


def _out_of_floor(lowest: Array, stances: Array, floors: Array, rate: float) -> Array:
    """How far to lift the foot between its contacts, to clear the lower of the two floors."""
    lift = np.zeros(len(lowest))
    edges = np.r_[0, stances.ravel(), len(lowest)].reshape(-1, 2)
    lower = np.minimum(np.r_[floors[0], floors], np.r_[floors, floors[-1]])
    deviation = LIFT_SECONDS * rate
    for (first, stop), floor in zip(edges, lower, strict=True):
        lift[first:stop] = np.maximum(floor - lowest[first:stop], 0)
    return np.maximum(blur(running(lift, round(deviation)).max(axis=-1), deviation), 0)
