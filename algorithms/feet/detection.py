"""Which points of the feet stand still on the ground, even where the ground seems to move.

Lengths are in sizes and speeds in sizes a second. Arrays are (frames, 4, ...): the heel and the
toe of the left foot, then of the right.
"""

import numpy as np

from ..body.ground_plane import level
from ..numerics.arrays import Array, length, percentile, runs
from ..numerics.filters import averaged, blur, running

BLUR = 0.02  # seconds over which a clean take's feet are averaged
NOISY_BLUR = 0.06  # the most that noise may lengthen it to
NOISE_SPEED = 0.06  # what may be left of noise after the blur
STILL_SPEED = 0.2  # below which a standing body's foot is planted
SPEED_SHARE = 0.14  # of the body's speed on top of that: a runner's foot never quite stops
CORE_SHARE = 0.75  # of the limit, under which a contact must fall at some time
GROUND_SECONDS = 0.2  # over which the ground's own velocity is averaged
LOW = 0.03  # above the lowest point, within which another may bear weight too
RAISED = 0.08  # above the lowest point, from which a foot must rest for long to count
LONG_REST = 0.25  # seconds; the top of a kick or a jump is briefer
SHORTEST = 0.04  # seconds, for a contact and for a gap in one
UNTRACKED = 1e-3  # within which hips that were not tracked stay
WOBBLE = 4.0  # the limit is at least this many times the usual speed of the slowest point
MOST_WOBBLE = 2.5  # times its own value
SHARPNESS = 10.0  # times its quiet speed in a contact, at which a point has left it
SHARPEST = 0.1  # of the limit, on top of that
PEAK = 0.015  # above the heights just before and after, from which a pause is in mid-air
DRAG = 0.6  # of the hips' speed, at which a depth camera's feet sink in a squat
DRAG_SECONDS = 0.1  # over which that speed is averaged
SHAKE = 2.2  # times the usual speed of the slowest point, which a shaking one reaches
SHUFFLE = 0.04  # the shortest step
LIFTED = 0.025  # over its usual height in a contact, at which a foot has left
FLICKER = 0.03  # the range of a flat foot's toe about its ankle, from which it is noise
TIPTOE = 0.035  # by which a heel rises, over a toe that stays, to have left


def planted(points: Array, hips: Array, up: Array, rate: float) -> Array:
    """(frames, 4) bool, from the points (frames, 4, 3) and hips (frames, 3) of one piece."""
    if len(points) < 2:
        return np.zeros(points.shape[:2], bool)
    points = _steadied(points, rate)
    heights = points @ up
    heights -= np.tile(np.percentile(heights.reshape(-1, 2), 10, axis=0), 2)
    untracked = np.ptp(hips @ up) < UNTRACKED
    if untracked:
        # Hips that never rise or sink were not tracked, so the ground is where the feet are.
        heights -= blur(heights.min(axis=1), BLUR * rate)[:, None]
    velocities = np.gradient(level(points, up), axis=0) * rate
    rising = np.gradient(heights, axis=0) * rate
    ground = _ground_velocity(velocities, heights, rising, rate)
    speeds = np.hypot(np.abs(velocities - ground[:, None]), rising)
    pace = np.abs(averaged(np.gradient(level(hips, up)) * rate - ground, GROUND_SECONDS * rate))
    limit = STILL_SPEED + SPEED_SHARE * pace
    # Where even the slowest point wobbles most of the time, as from video, the limit gives way.
    wobble = np.percentile(speeds.min(axis=1) / limit, 30)
    slowness = speeds / limit[:, None]
    # A heel that lifts off a planted toe has left, however fast the body is.
    peeling = np.minimum(rising[:, ::2], rising[:, ::2] - rising[:, 1::2])
    slowness[:, ::2] = np.maximum(slowness[:, ::2], peeling / STILL_SPEED)
    slowness /= np.clip(WOBBLE * wobble, 1, MOST_WOBBLE)
    lift = heights - heights.min(axis=1, keepdims=True)
    foot_lift = np.repeat(lift.reshape(-1, 2, 2).min(axis=2), 2, axis=1)
    if untracked:
        slowness[lift < LOW / 3] = 0
    mask = np.stack(
        [_rests(slowness[:, p], heights[:, p], foot_lift[:, p], rate) for p in range(4)], axis=1
    )
    _bridge(mask, points, hips, up, rate, STILL_SPEED * wobble)
    for heel in (0, 2):
        for refine in (_roll, _steady_toe):
            refine(mask[:, heel : heel + 2], heights[:, heel : heel + 2], rate)
    _trim(mask, np.minimum(heights[:, ::2], heights[:, 1::2]))
    return mask


def _trim(mask: Array, heights: Array) -> None:
    """Frees a foot that is still or already well up, while the other one stands level."""
    stance, rises = mask[:, ::2] | mask[:, 1::2], np.full(heights.shape, np.inf)
    spans = [(side, *span) for side in range(2) for span in runs(stance[:, side])]
    for side, first, stop in spans:
        rises[first:stop, side] = heights[first:stop, side] - percentile(
            heights[first:stop, side], 50
        )
    for side, first, stop in spans:
        lifted = rises[first:stop, side] - rises[first:stop, 1 - side].clip(0) > LIFTED
        down = first + np.flatnonzero(~lifted)
        foot = mask[:, 2 * side : 2 * side + 2]
        foot[first : down[0]] = foot[down[-1] + 1 : stop] = False


def _bridge(mask: Array, points: Array, hips: Array, up: Array, rate: float, noise: float) -> None:
    """Closes the gaps in which a point neither rises nor outruns the hips, and so takes no step.

    A tracker that misjudges a bent knee drags the foot along with the hips, and a poor one shakes
    it: `noise` is the usual speed of the slowest point.
    """
    points, hips = (blur(path, DRAG_SECONDS * rate) for path in (points, hips))
    feet, body = (length(np.gradient(path, axis=0)) * rate for path in (points, hips))
    dragged = feet < STILL_SPEED + DRAG * body[:, None] + SHAKE * noise
    heights, sway = points @ up, SHAKE * noise * DRAG_SECONDS
    for point in range(4):
        for first, stop in runs(~mask[:, point]):
            if stop - first < len(mask) and dragged[first:stop, point].all():
                before, after = max(first - 1, 0), min(stop, len(mask) - 1)
                way, carried = (path[after] - path[before] for path in (points[:, point], hips))
                known = [end for end in (before, after) if mask[end, point]]
                rise = heights[first:stop, point].max() - heights[known, point].max()
                rise -= DRAG * abs(carried @ up) * (len(known) == 1)
                stays = length(way) < SHUFFLE + DRAG * length(carried) + 2 * sway
                # At an end of the take, a foot may be in mid-step unless the body stands.
                stays &= (
                    len(known) == 2 or abs(level(carried, up)) < STILL_SPEED * (stop - first) / rate
                )
                mask[first:stop, point] = stays and rise < PEAK / 2 + sway


def _steady_toe(mask: Array, heights: Array, rate: float) -> None:
    """A toe that flickers while it is planted, as a depth camera's does, is down with its heel."""
    flat = mask[:, 0] & mask[:, 1]
    if flat.any() and np.ptp(np.percentile(np.diff(heights[flat]), (5, 95))) > FLICKER:
        for first, stop in runs(mask[:, 0]):
            mask[first + round(LONG_REST * rate) * (first > 0) : stop, 1] = True


def _roll(mask: Array, heights: Array, rate: float) -> None:
    """Frees a heel that has risen slowly over its toe. Both arrays are one foot's (frames, 2)."""
    for first, stop in runs(mask[:, 0] & mask[:, 1]):
        heel, toe = blur(heights[first:stop], DRAG_SECONDS * rate, "held").T
        flat = np.argmin(2 * heel - toe)
        rise = heel - heel[flat] - 1.5 * np.abs(toe - toe[flat])
        for start, end in runs(rise > TIPTOE / 4):
            peels = first + end == stop < len(mask) and mask[stop, 1]
            mask[first + start : first + end, 0] = rise[start:end].max() < TIPTOE and not peels


def _steadied(points: Array, rate: float) -> Array:
    """Blurred as little as their noise allows."""
    if len(points) < 5:
        return points
    # The third difference of white noise has 20 times its variance; motion has hardly any.
    noise = np.percentile(length(np.diff(points, 3, axis=0)), 30) / np.sqrt(20)
    # Such noise keeps a speed of noise / sqrt(4 sqrt(pi) rate seconds^3) after a blur.
    needed = np.cbrt((noise / NOISE_SPEED) ** 2 / (4 * np.sqrt(np.pi) * rate))
    return blur(points, float(np.clip(needed, BLUR, NOISY_BLUR)) * rate)


def _ground_velocity(velocities: Array, heights: Array, rising: Array, rate: float) -> Array:
    """The velocity that the low, level points share: not zero on a treadmill or under drift."""
    lowest = heights.min(axis=1)
    airborne = lowest - running(lowest, round(2 * GROUND_SECONDS * rate)).min(axis=-1)
    above = heights - lowest[:, None] + airborne[:, None] / 2
    bearing = np.exp(-((above / LOW) ** 2) - (rising / STILL_SPEED) ** 2) + 1e-9
    deviation = GROUND_SECONDS * rate
    ground, weights = np.zeros(len(heights), complex), bearing
    for tolerance in STILL_SPEED * np.array([4, 2, 1, 1, 0.5, 0.5]):
        total = averaged(weights.sum(axis=1), deviation)
        ground = averaged((weights * velocities).sum(axis=1), deviation) / total
        weights = bearing / (1 + (np.abs(velocities - ground[:, None]) / tolerance) ** 2) ** 2

    def support(velocity: Array) -> Array:
        speeds = np.hypot(np.abs(velocities - velocity[:, None]), rising).min(axis=1)
        return averaged(np.exp(-((speeds / STILL_SPEED) ** 2)), 3 * deviation)

    # On stairs the lowest foot is often the moving one, and still ground explains more.
    moving = support(ground) > 1.1 * support(0 * ground)
    return ground * averaged(moving.astype(float), deviation)


def _rests(slowness: Array, heights: Array, lift: Array, rate: float) -> Array:
    """When one point is planted. `slowness` is its speed over the limit."""
    slow = slowness < 1
    for first, stop in runs(~slow):
        if first > 0 and stop < len(slow) and stop - first < SHORTEST * rate:
            slow[first:stop] = True
    reach = max(round(LONG_REST * rate / 2), 1)
    for first, stop in runs(slow):
        seconds = (stop - first) / rate
        before, after = heights[max(first - reach, 0) : first + 1], heights[stop - 1 : stop + reach]
        in_air = heights[first:stop].min() > max(before.min(), after.min()) + PEAK
        brief = seconds < LONG_REST and (in_air or lift[first:stop].min() > RAISED)
        if brief or seconds < SHORTEST or slowness[first:stop].min() > CORE_SHARE:
            slow[first:stop] = False
        else:
            # A foot that stands dead still has left as soon as it moves at all.
            edge = SHARPEST + SHARPNESS * percentile(slowness[first:stop], 25)
            still = first + np.flatnonzero(slowness[first:stop] <= edge)
            slow[first : still[0]] = slow[still[-1] + 1 : stop] = False
    return slow
