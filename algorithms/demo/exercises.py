"""What the figure does on the spot: jumping, waving and squatting."""

import numpy as np

from ..numerics.arrays import Array, ease
from .controls import DEGREE, Controls, Key, Piece, delayed, grid, keyed
from .figure import ANKLE, BALL, SIDES

GRAVITY = 9.81
JUMPS, WAVES, SQUATS = 4, 6, 4
TAKE_OFF = 0.045  # metres above standing at which the pelvis starts to fly
TIPTOE = 0.06  # metres by which the ankles rise before the feet leave the floor


def jump(random: np.random.Generator) -> Piece:
    speeds = random.uniform(1.85, 2.05, JUMPS)  # upwards at take-off, in metres a second
    flights = 2 * speeds / GRAVITY
    landings = np.cumsum(flights + random.uniform(0.98, 1.04, JUMPS)) - 0.15
    times = grid(landings[-1] + 0.85)

    height_keys: list[Key] = [(0.1, 0)]
    arm_keys: list[Key] = [(0.1, 0)]
    for off, landing in zip(landings - flights, landings, strict=True):
        depth, fling = random.uniform(0.92, 1.08, 2)
        height_keys += [(off - 0.25, -0.22 * depth), (landing + 0.19, -0.15 * depth)]
        arm_keys += [(off - 0.35, 32 * fling), (off + 0.15, -80 * fling), (landing + 0.2, -28)]
        height_keys.append((landing + 0.48, -0.07) if landing < landings[-1] else (times[-1], 0))
    height = keyed(times, height_keys)
    rise, tuck = np.zeros((2, len(times)))
    for index, (speed, flight, landing) in enumerate(zip(speeds, flights, landings, strict=True)):
        crouch, recoil = height_keys[1 + 3 * index : 3 + 3 * index]
        off = landing - flight
        inside = (times > crouch[0]) & (times < recoil[0])
        now = times[inside]
        flying = TAKE_OFF + (now - off) * (speed - GRAVITY * (now - off) / 2)
        pushing = _thrust(now, crouch, off, speed)
        absorbing = _thrust(now, recoil, landing, -speed)
        height[inside] = np.select([now < off, now > landing], [pushing, absorbing], flying)
        # The ankles take over from the knees gradually, so that the knees do not snap straight.
        rise[inside] = _ramp(height[inside] + 0.012, 0.07)
        tuck[inside] = 0.02 * np.sin(np.pi * np.clip((now - off) / flight, 0, 1)) ** 2

    lift = _ramp(rise - TIPTOE, 0.02)
    _, back, up = ANKLE - BALL
    heel = np.arcsin((up + rise - lift) / np.hypot(back, up)) - np.arctan2(up, back)
    arms = DEGREE * keyed(times, [*arm_keys, (times[-1] - 0.1, 0)])
    raised = _ramp(-delayed(times, arms, 0.03) - 0.6, 0.6)
    controls = _crouch(_ramp(-height - 0.02, 0.02), lean=2.9)
    controls["Hips.ground"] -= 0.7j * (rise - lift)  # the weight moves over the balls of the feet
    controls["Hips.height"] = height
    for side in SIDES:
        vigour = random.uniform(0.95, 1.05)
        controls |= {
            f"Heel.{side}": heel,
            f"Tip.{side}": 0.6 * heel * ease(lift / 0.1),
            f"Print.{side}.height": lift + tuck,
            f"Shoulder.{side}.roll": -0.12 * raised,
            f"UpperArm.{side}.pitch": vigour * arms,
            f"UpperArm.{side}.roll": -0.1 * raised,
            f"Forearm.{side}.pitch": -0.7 * vigour * raised,
            f"Hand.{side}.pitch": 0.3 * (delayed(times, arms, 0.05) - arms),
        }
    return Piece(len(times), controls)


def wave(random: np.random.Generator) -> Piece:
    """With the right hand, and the weight on the left leg."""
    turns = 0.6 + np.cumsum(random.uniform(0.29, 0.32, 2 * WAVES))
    times = grid(turns[-1] + 1.05)
    sweeps = random.uniform(0.88, 1.12, 2 * WAVES) * (-1) ** np.arange(2 * WAVES)
    sweep = keyed(times, [(0.55, 0), *zip(turns, sweeps, strict=True), (turns[-1] + 0.35, 0)])

    def held(start: float, end: float) -> Array:
        return keyed(times, [(start, 0), (start + 0.7, 1), (end - 0.8, 1), (end, 0)])

    weight, raised = held(0, times[-1]), held(0.12, times[-1] - 0.1)
    controls = {
        "Hips.ground": weight * (0.04 + 0j) + 0.002 * sweep,
        "Hips.height": -0.002 * weight,
        "Hips.roll": -3 * DEGREE * weight,
        "Spine.roll": 3 * DEGREE * weight,
        "Chest.roll": DEGREE * (4 * raised + 0.8 * sweep),
        "Chest.yaw": -5 * DEGREE * raised,
        "Head.roll": -4 * DEGREE * weight,
        "Head.yaw": -8 * DEGREE * weight,
        "Shoulder.R.roll": -12 * DEGREE * raised,
        "UpperArm.R.pitch": -35 * DEGREE * raised,
        "UpperArm.R.roll": -DEGREE * (48 * raised + 5 * delayed(times, sweep, -0.03)),
        "UpperArm.R.yaw": 55 * DEGREE * raised,
        "Forearm.R.pitch": -DEGREE * (80 * held(0.02, times[-1]) + 22 * sweep),
        "Forearm.R.yaw": -60 * DEGREE * raised,
        "Hand.R.roll": 14 * DEGREE * delayed(times, sweep, 0.07),
    }
    return Piece(len(times), controls)


def squat(random: np.random.Generator) -> Piece:
    periods = random.uniform(1.55, 1.7, SQUATS)
    keys: list[Key] = [(0.1, 0)]
    for period in periods:
        start = keys[-1][0]
        keys += [(start + 0.52 * period, random.uniform(0.94, 1.06)), (start + period, 0.02)]
    keys[-1] = (keys[-1][0] + 0.1, 0)
    times = grid(keys[-1][0] + 0.2)
    down = keyed(times, keys)
    controls = _crouch(0.36 * down, lean=1.9)
    controls["Hips.height"] = -0.36 * down * (1 - 0.6 * np.exp(-5 * down))  # knees lock gently
    for side in SIDES:
        forward = random.uniform(0.97, 1.03) * delayed(times, down, 0.05)
        controls |= {
            f"Shoulder.{side}.yaw": -10 * DEGREE * forward,
            f"UpperArm.{side}.pitch": -118 * DEGREE * forward,
            f"Forearm.{side}.pitch": -18 * DEGREE * np.sin(np.pi * down),
            f"Forearm.{side}.yaw": -60 * DEGREE * forward,
            f"Thigh.{side}.yaw": 8 * DEGREE * down,
        }
    return Piece(len(times), controls)


def _crouch(depth: Array, lean: float) -> Controls:
    """The hips go back and the trunk forward, by `lean` radians a metre, to keep the balance."""
    return {
        "Hips.ground": 0.42j * depth,
        "Hips.pitch": 0.65 * lean * depth,
        "Spine.pitch": 0.2 * lean * depth,
        "Ribs.pitch": 0.15 * lean * depth,
    }


def _thrust(times: Array, bottom: Key, contact: float, speed: float) -> Array:
    """The pelvis's height from rest at `bottom` to `speed` at the height of take-off."""
    span = contact - bottom[0]
    u = (times - bottom[0]) / span
    return bottom[1] + (TAKE_OFF - bottom[1]) * ease(u) + speed * span * u * u * (u - 1)


def _ramp(values: Array, rounding: float) -> Array:
    """max(values, 0), with the corner rounded from -`rounding` to `rounding`."""
    rounded = np.clip(values + rounding, 0, 2 * rounding) ** 2 / (4 * rounding)
    return rounded + np.maximum(values - rounding, 0)
