"""Cutting a clip into steps at the peaks of its centre of mass, and spelling each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from itertools import pairwise

import numpy as np

from ..blending.measures import CALM, jolt
from ..numerics.arrays import Array
from ..numerics.filters import blur
from .support import FEET, Phase

VALID = re.compile(
    "LDR|RDL"  # walk
    "|F[LR]F"  # run
    "|SD[LR]F?"  # start
    "|F?[LR]DS"  # stop
    "|(RD)?LF|(LD)?RF"  # walk to run
    "|FLDR|FRDL"  # run to walk
)
HOP = re.compile("LFL|RFR")
GLITCH = 3.0  # times the jolt of a clip's usual step, from which one is beyond repair
PEAK_BLUR = 0.02  # seconds
OFF_CENTRE = 0.1  # of its phase, the furthest that a cut lies from the middle
TRAJECTORY_BLUR = 0.15  # seconds
FACING_WEIGHT = 0.3  # sizes a second, below which the facing tells more than the travel
ASKEW = np.radians(70)  # between facing and travel, from which a step is not forwards
ON_THE_SPOT = 0.15  # sizes a second
FASTEST_WALK = 1.5  # sizes a second
LONGEST_FLIGHT = 0.4  # seconds; anything longer is a leap
LONGEST_SWING = 1.2  # seconds; anything longer is a kick or a pose
LEAST_HALF = 0.12  # seconds of a single support that a clip's end must leave
SWAPPED = str.maketrans("LRlr", "RLrl")


class Gait(Enum):
    STAND = "Stand"
    WALK = "Walk"
    RUN = "Run"


GAITS = {"S": Gait.STAND, "L": Gait.WALK, "R": Gait.WALK, "l": Gait.RUN, "r": Gait.RUN}
"""By posture, which is where steps meet: S, over the foot L or R, or flying towards l or r."""


@dataclass(frozen=True)
class Piece:
    """Speeds are in sizes a second."""

    string: str
    keys: tuple[float, ...]  # seconds: its start, each heel strike and toe-off, and its end
    speed: float
    turning: float  # radians a second, to the left
    entry_speed: float
    exit_speed: float
    jolt: float = CALM  # the largest acceleration of any joint

    @property
    def duration(self) -> float:
        return self.keys[-1] - self.keys[0]

    @property
    def acceleration(self) -> float:
        return (self.exit_speed - self.entry_speed) / self.duration

    @property
    def foot(self) -> str:
        """The first foot to bear the body alone."""
        return next((letter for letter in self.string if letter in FEET), "")

    @property
    def entry(self) -> str:
        return self.string[1].lower() if self.string[0] == "F" else self.string[0]

    @property
    def exit(self) -> str:
        last = self.string[-1]
        return self.string[-2].translate(SWAPPED).lower() if last == "F" else last

    @property
    def kind(self) -> tuple[Gait, Gait]:
        return GAITS[self.entry], GAITS[self.exit]


@dataclass(frozen=True)
class Cutting:
    pieces: tuple[Piece, ...]  # the valid steps; a clip's unfinished first and last are left out
    stands: tuple[tuple[float, ...], ...]  # the first and last second of each
    dropped: int
    merged: int  # false peaks
    split: int  # missing peaks


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The centre of mass over the ground, without the jolt of each step."""

    rate: float
    places: Array  # complex, in sizes
    headings: Array
    speeds: Array
    askew: Array  # the angle between heading and facing
    joints: Array  # (frames, count, 3)

    @classmethod
    def of(cls, centre: Array, facing: Array, joints: Array, rate: float) -> "Trajectory":
        """`centre` is (frames, 3), and `facing` an angle without jumps."""
        places = blur(centre[:, :2], TRAJECTORY_BLUR * rate) @ np.array([1, 1j])
        velocities = np.gradient(places) * rate
        ahead = np.exp(1j * blur(facing, TRAJECTORY_BLUR * rate))
        askew = np.angle(velocities / ahead + FACING_WEIGHT)
        headings = np.unwrap(np.angle(ahead) + askew)
        return cls(rate, places, headings, np.abs(velocities), askew, joints)

    def at(self, values: Array, seconds: Array | float) -> Array:
        return np.interp(np.asarray(seconds) * self.rate, np.arange(len(values)), values)

    def mirrored(self, point: complex, along: complex) -> "Trajectory":
        """In the line through the point. Its joints stay, since only their jolts count."""
        places = point + np.conj((self.places - point) / along) * along
        headings = 2 * np.angle(along) - self.headings
        return replace(self, places=places, headings=headings, askew=-self.askew)

    def piece(self, string: str, keys: tuple[float, ...]) -> Piece:
        ends = np.array([keys[0], keys[-1]])
        way, turn = (
            np.diff(self.at(values, ends))[0] / np.ptp(ends)
            for values in (self.places, self.headings)
        )
        first, last = (ends * self.rate).round().astype(int)
        rough = jolt(self.joints[max(first - 2, 0) : last + 3], self.rate)
        entry, leaving = self.at(self.speeds, ends).tolist()
        return Piece(string, keys, float(abs(way)), float(turn), entry, leaving, rough)


def cut(phases: list[Phase], heights: Array, trajectory: Trajectory) -> Cutting:
    """`heights` are those of the centre of mass."""
    rise = np.diff(blur(heights, PEAK_BLUR * trajectory.rate), prepend=-np.inf)
    tops = np.flatnonzero((rise[:-1] > 0) & (rise[1:] <= 0))
    peaks = tops[np.argsort(-heights[tops], kind="stable")] / trajectory.rate
    cuts = list(_cuts(phases, peaks, trajectory))
    pieces, dropped = [], 0
    for (first, start, _), (last, end, _) in pairwise(cuts):
        if first < last:
            inside = phases[first : last + 1]
            keys = (start, *(phase.end for phase in inside[:-1]), end)
            piece = trajectory.piece("".join(phase.letter for phase in inside), keys)
            around = "".join(phase.letter for phase in phases[max(first - 1, 0) : last + 2])
            if _is_valid(piece, inside, trajectory) and not HOP.search(around):
                pieces.append(piece)
            else:
                dropped += 1
    usual = np.median([piece.jolt for piece in pieces]) if pieces else 0.0
    sound = [piece for piece in pieces if piece.jolt < GLITCH * usual]
    pieces, dropped = sound, dropped + len(pieces) - len(sound)
    stands = tuple((phase.start, phase.end) for phase in phases if phase.letter == "S")
    moving = [t for t in peaks if not any(a <= t <= b for a, b in stands)]
    found = [is_peak for index, _, is_peak in cuts if phases[index].letter != "S"]
    merged = sum(cuts[0][1] < t < cuts[-1][1] for t in moving) - sum(found[1:-1]) if cuts else 0
    return Cutting(tuple(pieces), stands, dropped, max(int(merged), 0), found.count(False))


def _cuts(
    phases: list[Phase], peaks: Array, trajectory: Trajectory
) -> Iterator[tuple[int, float, bool]]:
    """Each cut's phase and time, and whether it is at a peak.

    A body peaks once in each flight, and over each foot of a walk. Other peaks are false.
    """
    letters = "^^" + "".join(phase.letter for phase in phases) + "$"
    for index, phase in enumerate(phases):
        around = letters[index + 1] + letters[index + 3]
        inside = peaks[(peaks >= phase.start) & (peaks <= phase.end)]
        if phase.letter == "S":
            yield from ((index, phase.start, False), (index, phase.end, False))
        elif "^" in around or "$" in around:
            at = _cut_at_an_end(phase, around, inside, trajectory)
            if at is not None:
                yield index, at, True
        elif phase.letter == "F" or (phase.letter in FEET and around[0] == "D"):
            after_landing = letters[index - 1] == "F"
            if phase.letter == "F" or around[1] == "D" or len(inside) or after_landing:
                # Steps join best where they are cut alike, and a flat peak wanders.
                off = (inside[0] - phase.middle) / phase.duration if len(inside) else 0.0
                off = float(np.clip(off, -OFF_CENTRE, OFF_CENTRE))
                yield index, phase.middle + off * phase.duration, bool(len(inside))


def _cut_at_an_end(phase: Phase, around: str, peaks: Array, trajectory: Trajectory) -> float | None:
    """Only a peak tells where the middle of a phase is, when the clip lacks a part of it."""
    if not len(peaks) or phase.letter == "D":
        return None
    at = float(peaks[0])
    left = phase.end - at if "^" in around else at - phase.start
    if phase.letter == "F":
        return at if at > 0 and left > 0 else None
    walks = trajectory.at(trajectory.speeds, at) < FASTEST_WALK
    is_whole = at > 0 or around == "^F" or left < 2 * LEAST_HALF
    return at if walks and is_whole and left > LEAST_HALF and around != "F$" else None


def _is_valid(piece: Piece, phases: list[Phase], trajectory: Trajectory) -> bool:
    limits = {"F": LONGEST_FLIGHT, "L": LONGEST_SWING, "R": LONGEST_SWING}
    return bool(
        VALID.fullmatch(piece.string)
        and all(phase.duration < limits.get(phase.letter, np.inf) for phase in phases)
        and abs(trajectory.at(trajectory.askew, np.array(piece.keys)).mean()) < ASKEW
        and max(piece.entry_speed, piece.exit_speed) > ON_THE_SPOT
    )
