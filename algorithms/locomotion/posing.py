"""From steps to bones, over the ground and past obstacles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Z_UP
from ..feet.contacts import Contacts
from ..feet.leg_ik import place_feet
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.model import Motion
from ..motion.resampling import interpolate
from ..numerics.arrays import Array, unit
from ..numerics.filters import blur, running
from ..numerics.progress import Progress, silent
from . import features as f
from .avoiding import ducked, stepped_over
from .features import Coding
from .graph import NAMES, RUN, STAND, WALK, Examples
from .groups import Group
from .obstacles import Crossing, Heights, Obstacle, continued, crossings
from .steps import Step, sampled
from .swings import cleared, evened
from .ways import Way, measured

FINE_RATE = 120.0  # at which the feet are shaped, so that it does not depend on the scene's
SLOPE_SECONDS = 0.2  # the blur on the height of the ground under the hips
LANDING = 0.06  # seconds before and after its stance in which a foot must be within reach
FIRMER = 0.6  # fitted on the runs of CMU subjects 16, 35, 78 and 104: at 0 the knees snap
SOLE_LENGTH = 0.15  # sizes over which a foot feels the slope
GENTLE = np.radians(20)
STEEPEST_FOOT = np.radians(35)


@dataclass(frozen=True, eq=False)
class Scenery:
    ground: Heights | None = None  # without one, it is the floor of the examples
    obstacles: Sequence[Obstacle] = ()

    def floors(self, examples: Examples, places: Array) -> Array:
        """The ground's height along a row of places, in sizes. Past its edge it goes on level."""
        coding, size = examples.coding, examples.size
        heights = self.ground(places * size) if self.ground else np.full(len(places), np.nan)
        return continued(heights, coding.floor - coding.sole) / size

    def crossings(self, examples: Examples, way: Way) -> list[Crossing]:
        return crossings(self.obstacles, way, lambda places: self.floors(examples, places))

    def hurdles(self, examples: Examples, way: Way) -> list[Crossing]:
        return [crossing for crossing in self.crossings(examples, way) if crossing.is_hurdle]

    def require_ground(self, places: Array) -> None:
        if self.ground and np.isnan(self.ground(places)).all():
            raise UserError("The ground is not under the character's way: move it, or clear Ground")


OPEN_FLOOR = Scenery()


@dataclass(frozen=True, eq=False)
class Performance:
    motion: Motion
    strings: tuple[str, ...]  # of its steps
    notes: tuple[str, ...]  # what was lacking, and what was done instead


def perform(
    examples: Examples,
    steps: Sequence[Step],
    rate: float,
    scenery: Scenery = OPEN_FLOOR,
    progress: Progress = silent,
) -> Performance:
    coding, anatomy, size = examples.coding, examples.anatomy, examples.size
    seconds = sum(step.duration for step in steps)
    rows = sampled(steps, np.arange(max(int(np.ceil(seconds * FINE_RATE)), 4) + 1) / FINE_RATE)
    rows = cleared(evened(rows, FINE_RATE), coding, FINE_RATE)
    rows = interpolate(rows, np.arange(max(int(seconds * rate + 1e-6), 2) + 1) * FINE_RATE / rate)
    groups = [step.group for step in steps if step.group]
    notes = improvisations(examples, groups)

    rows[:, f.DISTANCE] = measured(f.root_of(rows))
    met = scenery.crossings(examples, _trodden(rows)) if scenery.obstacles else []
    notes += [_blocked(each) for each in met if not (each.is_hurdle or each.is_beam)]
    for hurdle in (each for each in met if each.is_hurdle):
        rows = stepped_over(rows, hurdle, coding, rate)
    floors = scenery.floors(examples, f.root_of(rows))
    if scenery.ground:
        notes += _doubts(scenery.ground, rows, floors, size)
    rows = _on_the_ground(rows, examples, scenery)
    progress(0.2)

    motion = posed(coding, rows, rate, blur(floors, SLOPE_SECONDS * rate))
    progress(0.5)
    if beams := [each for each in met if each.is_beam]:
        contacts = Contacts.from_mask(np.repeat(rows[:, f.PLANTED] > 0.5, 2, axis=1), rate)
        motion, touched = ducked(motion, anatomy, contacts, rows, floors, beams, progress)
        notes += [f'"{name}" is too low to duck under, so the body touches it' for name in touched]
    strings = tuple(group.string for group in groups)
    return Performance(motion, strings, tuple(dict.fromkeys(notes)))


def improvisations(examples: Examples, groups: Iterable[Group]) -> list[str]:
    lacking = dict.fromkeys(_name(examples, group) for group in groups if group.is_improvised)
    return [f"Improvised: the examples have no {' and no '.join(lacking)}"] if lacking else []


def posed(coding: Coding, rows: Array, rate: float, floors: Array) -> Motion:
    """On its feet, with the hips over `floors` (frames,), in sizes."""
    size = coding.anatomy.size
    motion = coding.motion(rows, rate, floors * size + coding.sole)
    ankles, turns = coding.ankles_of(rows) * size + coding.sole * Z_UP, unit(f.foot_turns_of(rows))
    bearing = np.asarray(running(rows[:, f.PLANTED] > 0.5, round(LANDING * rate)).any(axis=-1))
    # A calm knee leaves its foot centimetres out, which a second, firmer pass takes back.
    for freedom in (1.0, FIRMER):
        motion = place_feet(motion, coding.anatomy, ankles, bearing, turns, freedom)
    return motion


def _trodden(rows: Array) -> Way:
    onward = rows[np.diff(rows[:, f.DISTANCE], prepend=-1) > 1e-4]
    if len(onward) < 2:
        return Way.arc(complex(f.root_of(rows[0])), rows[0, f.HEADING], 0, 0.1)
    return Way(onward[:, f.DISTANCE], f.root_of(onward), onward[:, f.HEADING])


def tilt(turns: Array, rise: Array) -> Array:
    """The feet's rotations, laid on ground with the complex gradient `rise`."""
    rise = rise / np.maximum(np.abs(rise) / np.tan(STEEPEST_FOOT), 1)
    return rotations.multiply(
        rotations.between(Z_UP, Z_UP - ground_plane.spatial(rise, Z_UP)), turns
    )


def _on_the_ground(rows: Array, examples: Examples, scenery: Scenery) -> Array:
    """Each foot is raised to the ground under it, and tilted with that."""
    rows = rows.copy()
    for side in (0, 1):
        balls, turns = f.balls_of(rows)[:, side], f.foot_turns_of(rows)[:, side]
        here = scenery.floors(examples, f.flat(balls))
        balls[:, 2] += here
        if scenery.ground:
            x, y = (
                scenery.floors(examples, f.flat(balls) + offset)
                - scenery.floors(examples, f.flat(balls) - offset)
                for offset in (SOLE_LENGTH, SOLE_LENGTH * 1j)
            )
            turns[:] = tilt(turns, (x + 1j * y) / (2 * SOLE_LENGTH))
    return rows


def _doubts(heights: Heights, rows: Array, floors: Array, size: float) -> list[str]:
    notes, distances = [], rows[:, f.DISTANCE]
    if np.isnan(heights(f.root_of(rows) * size)).any():
        notes.append("The way leaves the ground, and goes on level from its edge")
    rises = np.interp(distances + 0.5, distances, floors) - floors
    if (slope := np.arctan(np.abs(rises).max() / 0.5)) > GENTLE:
        notes.append(
            f"The ground slopes by {np.degrees(slope):.0f} degrees, which is steep for level "
            "examples: check the feet there"
        )
    return notes


def _blocked(crossing: Crossing) -> str:
    return (
        f'"{crossing.name}" is too big to step over and too low to duck under, so the character '
        "goes through it: lead the way around it"
    )


def _name(examples: Examples, group: Group) -> str:
    kind = group.kind
    if WALK not in examples.gaits:
        kind = (WALK, STAND) if kind in ((WALK, STAND), (RUN, WALK)) else (STAND, WALK)
    return NAMES[kind]
