"""A walk from standing to standing, along a path that may turn."""

import numpy as np

from ..numerics.arrays import Array, ease
from .controls import DEGREE, Controls, Key, Piece, delayed, grid, keyed
from .figure import ANKLE, SIDES

STEPS = 12  # the last one brings the feet together
STEP_LENGTH = 0.575  # metres
STEP_TIME = 0.55  # seconds
SWING_TIME = 0.46  # seconds; the rest of a step is spent on both feet
FIRST_STRIKE = 0.95  # seconds, which leaves time to shift the weight
SETTLING = 0.6  # seconds after the last strike
NARROWING = 0.025  # metres by which a foot lands nearer the path than it stands


def walk(random: np.random.Generator, turn: float = 0.0) -> Piece:
    """`turn` is the whole change of heading, to the left."""
    lengths = STEP_LENGTH * random.uniform(0.98, 1.02, STEPS)
    lengths[[0, 1, -2, -1]] *= (0.75, 0.95, 0.75, 0)
    prints = lengths.cumsum()
    strikes = np.cumsum([FIRST_STRIKE, *(STEP_TIME * random.uniform(0.98, 1.02, STEPS - 1))])
    times = grid(strikes[-1] + SETTLING)

    # As a heel strikes, the pelvis is a little more than half way from one print to the next.
    passing = prints - 0.51 * lengths
    passing[-1] -= 0.025
    travelled = keyed(
        times, [(0.15, 0), *zip(strikes, passing, strict=True), (times[-1] - 0.1, prints[-1])]
    )
    # The phase grows by pi a step, and the left heel strikes at its even multiples.
    beats = [strikes[0] - 2 * STEP_TIME, *strikes, strikes[-1] + 2 * STEP_TIME]
    phase = np.pi * np.interp(times, beats, [-2, *range(STEPS), STEPS + 1])
    stride = keyed(times, [(0.3, 0), (strikes[1], 1), (strikes[-3], 1), (strikes[-1] + 0.3, 0)])
    swaying = keyed(times, [(0, 0), (0.5, 1.6), (strikes[1], 1), (strikes[-2], 1),
                            (strikes[-1] - 0.2, 1.4), (times[-1], 0)])  # fmt: skip

    ground, heading = path(travelled, prints[-1], turn)
    ahead = path(delayed(times, travelled, -0.4) * ease(times), prints[-1], turn)[1]
    banking = np.gradient(heading, times) * np.gradient(travelled, times) / 9.81
    sway = 0.022 * swaying * np.sin(phase - 0.25) + 0.5 * banking
    controls = {
        "Hips.ground": ground + sway * np.exp(1j * heading),
        "Hips.heading": heading,
        "Hips.height": -stride * (0.018 + 0.011 * np.cos(2 * phase - 0.75)),
        "Hips.pitch": DEGREE * stride * (3 + 0.7 * np.sin(2 * phase)),
        "Hips.roll": -3 * DEGREE * stride * np.sin(phase + 0.7) + 0.5 * banking,
        "Hips.yaw": -5 * DEGREE * stride * np.cos(phase),
        "Spine.roll": 4 * DEGREE * stride * np.sin(phase + 0.6),
        "Spine.yaw": 3 * DEGREE * stride * np.cos(phase),
        "Ribs.yaw": 3.5 * DEGREE * stride * np.cos(phase + 0.1),
        "Chest.yaw": 3 * DEGREE * stride * np.cos(phase + 0.1),
        "Head.yaw": 0.7 * (ahead - heading),
    }
    for first, (side, sign) in enumerate(SIDES.items()):
        vigour = keyed(times, list(zip(strikes, random.uniform(0.88, 1.12, STEPS), strict=True)))
        swing = DEGREE * stride * vigour
        controls[f"Shoulder.{side}.yaw"] = swing * 2.5 * sign * np.cos(phase)
        controls[f"UpperArm.{side}.pitch"] = swing * (3 + 14 * sign * np.cos(phase + 0.1))
        controls[f"Forearm.{side}.pitch"] = swing * (-11 + 11 * sign * np.cos(phase - 0.3))
        controls[f"Hand.{side}.pitch"] = swing * 5 * sign * np.cos(phase - 0.9)

        stops = np.append(0, prints[first::2])
        places, headings = path(stops, prints[-1], turn)
        inwards = NARROWING * ((stops > 0) & (stops < prints[-1]))
        places += sign * (ANKLE[0] - inwards) * np.exp(1j * headings)
        controls |= _steps(times, side, strikes[first::2], places, headings)
    return Piece(len(times), controls)


def path(distances: Array, total: float, turn: float) -> tuple[Array, Array]:
    """The places and headings at distances along a path that turns most in its middle."""
    along = np.linspace(0, total, 2000)
    headings = turn * ease(along / total)
    places = np.append(0, np.cumsum(-1j * np.exp(1j * headings[1:]) * np.diff(along)))
    return np.interp(distances, along, places), np.interp(distances, along, headings)


def _steps(times: Array, side: str, strikes: Array, places: Array, headings: Array) -> Controls:
    """One foot. It peels off from the heel, swings, lands on the heel and rolls flat."""
    heel: list[Key] = []
    ball: list[Key] = []
    tip: list[Key] = []
    height: list[Key] = []
    ground, heading = np.zeros(len(times), complex), np.zeros(len(times))
    for step, strike in enumerate(strikes):
        move = places[step + 1] - places[step]
        off = strike - SWING_TIME
        size = min(abs(move) / (2 * STEP_LENGTH), 1)
        from_standing = step == 0 and side == "L"
        closing = step == len(strikes) - 1 and side == "R"
        push = DEGREE * (18 if from_standing else 50 * size**0.5)
        land = DEGREE * (5 if closing else 18 * size**0.5)
        peel = 0.12 if from_standing else 0.33
        heel += [(off - peel, 0), (off - peel / 3, 0.17 * push), (off, 0.73 * push)]
        heel += [(off + 0.06, push), (strike - 0.04, 0)]
        ball += [(off + 0.2, 0), (strike - 0.02, land), (strike + 0.15, 0)]
        tip += [(off, 0), (off + 0.14, 0.45 * push), (strike - 0.08, 0)]
        height += [(off - 0.02, 0), (off + 0.11, 0.015 + 0.042 * size)]
        height += [(strike - 0.1, 0.022), (strike + 0.01, 0)]
        swung = ease((times - off) / SWING_TIME)
        ground += move * swung
        heading += (headings[step + 1] - headings[step]) * swung
    return {
        f"Print.{side}": ground,
        f"Print.{side}.heading": heading,
        f"Print.{side}.height": keyed(times, height),
        f"Heel.{side}": keyed(times, heel),
        f"Ball.{side}": keyed(times, ball),
        f"Tip.{side}": keyed(times, tip),
    }
