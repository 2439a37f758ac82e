"""From controls to the figure's bones."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..ik.solver import reach
from ..motion import rotations
from ..motion.kinematics import world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array
from .controls import DEGREE, GRID_RATE, Controls, sample
from .figure import ANKLE, BALL, HEEL, HIP, KNEE, LEGS, PELVIS, SIDES, SKELETON

X, Y, Z = np.eye(3)
TOES_OUT = 7 * DEGREE
STRAIGHTEST_KNEE = 7 * DEGREE
DIP_FRAMES = 4  # control points to either side over which the pelvis gives way to a leg
WEIGHT_AHEAD = 0.025  # metres by which the pelvis stands in front of the ankles
STANDING = {
    "Hips.height": -0.006,
    **{f"Forearm.{side}.pitch": -13 * DEGREE for side in SIDES},
    **{f"Shin.{side}.pitch": 30 * DEGREE for side in SIDES},  # shows the IK how knees bend
}
# Seconds and degrees of a slow, seeded sway, without which a still body looks dead.
RESTLESS_PERIODS = (2.5, 6.0)
RESTLESSNESS = {"Ribs": 0.4, "Chest": 0.5, "Head": 1.2, "UpperArm": 0.8, "Forearm": 1, "Hand": 2}
STEADY_GAZE = {"pitch": 0.6, "roll": 0.8, "yaw": 0.9}  # the share of the trunk's turn undone


def pose(controls: Controls, rate: float, random: np.random.Generator) -> Motion:
    times = np.arange(len(controls["Hips.height"])) / GRID_RATE
    controls = _natural(controls, times, random)
    controls["Hips.height"] = controls["Hips.height"] - _dip(controls)
    frames = int(times[-1] * rate + 1e-9) + 1
    controls = sample(controls, np.arange(frames) / rate)

    motion = Motion.at_rest(SKELETON, rate, frames)
    rest = world_rotations(motion.cut(0, 1))[0]
    turns = np.stack([_turn(controls, name) for name in SKELETON.names], axis=1)
    turns = rotations.multiply(rotations.inverse(rest), rotations.multiply(turns, rest))
    hips = SKELETON.names.index("Hips")
    translations = motion.translations.copy()
    translations[:, hips] = rotations.rotate(
        rotations.inverse(rest[hips]), _point(controls["Hips.ground"], controls["Hips.height"])
    )
    motion = replace(motion, rotations=turns, translations=translations)
    for side, leg in LEGS.items():
        ankle, foot = _foot(controls, side)
        motion = reach(motion, leg, ankle, rotations.multiply(foot, rest[leg.end]))
    return motion


def _natural(given: Controls, times: Array, random: np.random.Generator) -> Controls:
    """Adds what a body does by itself, whatever the behaviour."""
    controls = given.copy()

    def add(name: str, values: Array | float) -> None:
        controls[name] = controls[name] + values

    for name, value in STANDING.items():
        add(name, value)
    add("Hips.ground", -1j * WEIGHT_AHEAD * np.exp(1j * controls["Hips.heading"]))
    for name in SKELETON.names:
        if size := RESTLESSNESS.get(name.partition(".")[0]):
            for axis in STEADY_GAZE:
                cycles = times / random.uniform(*RESTLESS_PERIODS, (2, 1)) + random.random((2, 1))
                add(f"{name}.{axis}", size * DEGREE * np.sin(2 * np.pi * cycles).mean(axis=0))
    for axis, share in STEADY_GAZE.items():
        trunk = np.sum([controls[f"{b}.{axis}"] for b in ("Hips", "Spine", "Ribs", "Chest")], 0)
        add(f"Neck.{axis}", -share / 2 * trunk)
        add(f"Head.{axis}", -share / 2 * trunk)
    for side, sign in SIDES.items():
        # A knee points where its foot does.
        twist = controls[f"Print.{side}.heading"] - controls["Hips.heading"] - controls["Hips.yaw"]
        add(f"Thigh.{side}.yaw", 0.8 * (sign * twist + TOES_OUT))
        add(f"Thigh.{side}.pitch", -STANDING[f"Shin.{side}.pitch"] / 2 - controls["Hips.pitch"])
        add(f"Toe.{side}.pitch", controls[f"Tip.{side}"] - controls[f"Heel.{side}"])
    return controls


def _dip(controls: Controls) -> Array:
    """How far the pelvis must sink, smoothly, for both legs to reach their feet."""
    thigh, shin = HIP[2] - KNEE[2], KNEE[2] - ANKLE[2]
    longest = thigh**2 + shin**2 + 2 * thigh * shin * np.cos(STRAIGHTEST_KNEE)
    pelvis = PELVIS + _point(controls["Hips.ground"], controls["Hips.height"])
    needed = np.zeros(len(pelvis))
    for side, sign in SIDES.items():
        hip = pelvis + rotations.rotate(_turn(controls, "Hips"), (HIP - PELVIS) * (sign, 1, 1))
        x, y, z = (hip - _foot(controls, side)[0]).T
        needed = np.maximum(needed, z - np.sqrt(longest - x * x - y * y))
    window = np.hanning(2 * DIP_FRAMES + 3)[1:-1]
    widened = sliding_window_view(np.pad(needed, 2 * DIP_FRAMES, "edge"), len(window)).max(axis=1)
    return np.convolve(widened, window / window.sum(), "valid")


def _turn(controls: Controls, bone: str) -> Array:
    """A bone's rotation about the axes of the figure at rest."""
    mirror = -1 if bone.endswith(".R") else 1
    turn = rotations.about(Z, controls[f"{bone}.heading"])
    for axis, name in ((X, "pitch"), (mirror * Y, "roll"), (mirror * Z, "yaw")):
        turn = rotations.multiply(turn, rotations.about(axis, controls[f"{bone}.{name}"]))
    return turn


def _foot(controls: Controls, side: str) -> tuple[Array, Array]:
    """The ankle's place and the foot's rotation from rest."""
    heel, ball = controls[f"Heel.{side}"], controls[f"Ball.{side}"]
    rolled = sum(
        rotations.rotate(rotations.about(X, angle), ANKLE - pivot) - (ANKLE - pivot)
        for angle, pivot in ((heel, BALL), (-ball, HEEL))
    )
    heading = rotations.about(Z, controls[f"Print.{side}.heading"] + SIDES[side] * TOES_OUT)
    place = _point(controls[f"Print.{side}"], controls[f"Print.{side}.height"])
    ankle = ANKLE * (SIDES[side], 1, 1) + place + rotations.rotate(heading, np.asarray(rolled))
    return ankle, rotations.multiply(heading, rotations.about(X, heel - ball))


def _point(ground: Array, height: Array) -> Array:
    return np.stack([ground.real, ground.imag, height], axis=-1)
