"""A run from standing to standing, by way of a few walking steps, along a path that may turn."""

import numpy as np

from ..numerics.arrays import Array, ease
from ..numerics.filters import blur
from .controls import DEGREE, GRID_RATE, Controls, Key, Piece, grid, keyed
from .figure import ANKLE, SIDES
from .walking import FIRST_STRIKE, SETTLING, STEP_LENGTH, STEP_TIME, SWING_TIME, path

# How much of a run each step is. The last one brings the feet together.
RUNNING = np.array([0, 0, 0, 0.6, 0.85, *[1] * 8, 0.85, 0.6, 0, 0, 0, 0])
RUN_STEP_TIME = 0.35  # seconds
RUN_STANCE = 0.2
NARROWING = 0.04  # metres


def run(random: np.random.Generator, speed: float = 3.0, turn: float = 0.0) -> Piece:
    """`speed` is in metres a second, and `turn` is the whole change of heading, to the left."""
    count = len(RUNNING)
    lengths = STEP_LENGTH + RUNNING**2 * (speed * RUN_STEP_TIME - STEP_LENGTH)
    lengths *= random.uniform(0.99, 1.01, count)
    lengths[[0, 1, -2, -1]] *= (0.75, 0.95, 0.75, 0)
    prints, gaps = lengths.cumsum(), STEP_TIME + RUNNING * (RUN_STEP_TIME - STEP_TIME)
    strikes = FIRST_STRIKE + gaps.cumsum() - gaps[0]
    times = grid(strikes[-1] + SETTLING)
    # A foot leaves after the other has landed in a walk, and before that in a run.
    overlaps = np.where(
        RUNNING > 0, RUNNING**2 * (RUN_STANCE - RUN_STEP_TIME), STEP_TIME - SWING_TIME
    )
    offs = np.r_[strikes[0] - SWING_TIME, (strikes + overlaps)[:-1]]

    passing = prints - np.where(RUNNING > 0, 0.25, 0.51 * lengths)
    passing[-1] -= 0.025
    marks = [(0.15, 0), *zip(strikes, passing, strict=True), (times[-1] - 0.1, prints[-1])]
    travelled = keyed(times, marks)
    beats = [strikes[0] - 2 * STEP_TIME, *strikes, strikes[-1] + 2 * STEP_TIME]
    phase = blur(np.pi * np.interp(times, beats, [-2, *range(count), count + 1]), 0.06 * GRID_RATE)
    stride = keyed(times, [(0.3, 0), (strikes[1], 1), (strikes[-3], 1), (strikes[-1] + 0.3, 0)])
    running = keyed(times, list(zip(strikes, RUNNING, strict=True)))
    walking = stride * (1 - running)

    ground, heading = path(travelled, prints[-1], turn)
    banking = np.gradient(heading, times) * np.gradient(travelled, times) / 9.81
    sway = (0.022 * walking + 0.008 * running) * np.sin(phase - 0.25) + 0.6 * banking
    bounce = running * (0.075 + 0.032 * np.cos(2 * phase - 1.6))
    controls = {
        "Hips.ground": ground + sway * np.exp(1j * heading),
        "Hips.heading": heading,
        "Hips.height": -walking * (0.018 + 0.011 * np.cos(2 * phase - 0.75)) - bounce,
        "Hips.pitch": DEGREE * (3 * stride + 6 * running),
        "Hips.roll": -3 * DEGREE * stride * np.sin(phase + 0.7) + 0.6 * banking,
        "Hips.yaw": -5 * DEGREE * stride * np.cos(phase),
        "Spine.roll": 4 * DEGREE * stride * np.sin(phase + 0.6),
        "Ribs.yaw": DEGREE * (5 * stride + 3 * running) * np.cos(phase + 0.1),
        "Chest.yaw": DEGREE * (4 * stride + 3 * running) * np.cos(phase + 0.1),
    }
    for first, (side, sign) in enumerate(SIDES.items()):
        swing = sign * np.cos(phase + 0.1 + 0.6 * running)
        controls[f"UpperArm.{side}.pitch"] = DEGREE * (stride + running) * (5 + 14 * swing)
        controls[f"Forearm.{side}.pitch"] = DEGREE * (11 * stride * (swing - 1) - 65 * running)
        stops = np.append(0, prints[first::2])
        places, headings = path(stops, prints[-1], turn)
        inwards = NARROWING * ((stops > 0) & (stops < prints[-1]))
        places += sign * (ANKLE[0] - inwards) * np.exp(1j * headings)
        swings = np.c_[offs, strikes, (RUNNING + np.r_[0, RUNNING[:-1]]) / 2][first::2]
        controls |= _strides(times, side, swings, places, headings)
    return Piece(len(times), controls)


def _strides(times: Array, side: str, swings: Array, places: Array, headings: Array) -> Controls:
    """One foot. Each swing has its toe-off, its strike, and how much of a run it is."""
    heel: list[Key] = []
    ball: list[Key] = []
    tip: list[Key] = []
    height: list[Key] = []
    ground, heading = np.zeros(len(times), complex), np.zeros(len(times))
    for step, (off, strike, running) in enumerate(swings):
        move, lasts = places[step + 1] - places[step], strike - off
        size = min(abs(move) / (2 * STEP_LENGTH), 1)
        push, peel = DEGREE * (50 * size + 10 * running), 0.3 * size - 0.18 * running
        heel += [(off - peel, 0), (off, 0.65 * push), (off + 0.06 + 0.08 * running, push)]
        heel += [(strike - 0.04, 0)]
        ball += [(off + 0.2, 0), (strike - 0.02, DEGREE * (18 - 10 * running) * size)]
        ball += [(strike + 0.15 - 0.09 * running, 0)]
        tip += [(off, 0), (off + 0.14, 0.5 * push), (strike - 0.08, 0)]
        height += [(off - 0.02, 0), (off + (0.24 + 0.14 * running) * lasts, 0.057 + 0.2 * running)]
        height += [(strike - 0.1, 0.022 + 0.06 * running), (strike + 0.01, 0)]
        swung = ease(np.maximum((times - off) / lasts, 0) ** (1 + 0.35 * running))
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
