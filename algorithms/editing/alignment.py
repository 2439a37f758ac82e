"""Which moment of a clip goes with each moment of a reference."""

from dataclasses import dataclass, replace

import numpy as np

from ..blending.sequence import Clip
from ..body.cycles import is_loop, repeated
from ..feet.contacts import Contacts
from ..motion.errors import UserError
from ..motion.resampling import interpolate
from ..numerics.arrays import Array
from ..numerics.filters import blur
from ..numerics.progress import Progress, silent, stage
from .settings import SLOPE_LIMITS, Cost, WarpSettings
from .signals import (
    STILL,
    Signal,
    body_weights,
    joint_curves,
    likeness,
    spread,
    standardised,
    untimed,
)
from .warp_search import ROW_RATE, Path, cheapest_path, columns_per_row, cycle_leaps

SMOOTHING = 0.06  # seconds; the blur that takes the grid's corners out of the warp
LEAST_LIKENESS = 0.6  # the correlation of aligned joints, below which the alignment means nothing
DOUBTFUL_LIKENESS = 0.75  # takes of one action reach this; boxing and walking do not
WHOLE = 0.1  # of a loop, within which an advance counts as a whole number of them
PASSES = 2  # the second judges posture and vigour by the parts that the first one matched
COPIES = 3  # of a reference loop; the middle one is free of the ends


@dataclass(frozen=True, eq=False)
class Alignment:
    clip: Clip  # as given; a loop is repeated
    samples: Array  # of that clip, in the order of playing: cycles may come twice or not at all
    positions: Array  # for each sample of the reference, a rising fractional index into `samples`
    likeness: float
    is_cyclic: bool  # both are loops, and the clip goes round a whole number of times

    @property
    def leaps(self) -> Array:
        """In samples: negative where a cycle is repeated, positive where one is dropped."""
        steps = np.diff(self.samples) - 1
        return steps[steps != 0]


def looped(clip: Clip, count: int) -> Clip:
    motion = repeated(clip.motion, count)
    if not clip.contacts:
        return replace(clip, motion=motion)
    planted = clip.contacts.mask(clip.motion)[np.arange(len(motion)) % (len(clip.motion) - 1)]
    return replace(clip, motion=motion, contacts=Contacts.from_mask(planted, motion.rate))


def evenly(clip: Clip, reference: Clip, alike: float) -> Alignment:
    """From end to end at one speed."""
    positions = np.linspace(0, len(clip.motion) - 1, len(reference.motion))
    both = all(is_loop(each.motion, each.anatomy) for each in (clip, reference))
    return Alignment(clip, np.arange(len(clip.motion)), positions, alike, both)


def no_alignment(clip: Clip, reference: Clip, alike: float) -> UserError:
    return UserError(
        f'"{clip.name}" and "{reference.name}" have no sensible alignment (at best they are '
        f"{max(alike, 0):.0%} alike): choose takes of one action, or raise the slope limit"
    )


def align(
    clip: Clip, reference: Clip, settings: WarpSettings, progress: Progress = silent
) -> Alignment:
    """The clips are of one skeleton, at any rates."""
    if not SLOPE_LIMITS[0] <= settings.slope_limit <= SLOPE_LIMITS[1]:
        raise UserError("The slope limit must be from {:g} to {:g}".format(*SLOPE_LIMITS))
    period, count = len(clip.motion) - 1, len(reference.motion)
    endless = is_loop(clip.motion, clip.anatomy)
    both = endless and is_loop(reference.motion, reference.anatomy)
    weights = body_weights(reference.motion, reference.anatomy)
    guide = repeated(reference.motion, COPIES) if both else reference.motion
    theirs = joint_curves(guide, reference.anatomy, weights)
    if endless:
        copies = int(guide.duration * settings.slope_limit / clip.motion.duration) + 2
        thrice = joint_curves(repeated(clip.motion, 3), clip.anatomy, weights)
        ours = thrice[period + np.arange(copies * period + 1) % period]
    else:
        ours = joint_curves(clip.motion, clip.anatomy, weights)
    if min(spread(ours), spread(theirs)) < STILL:  # a held pose goes with any timing
        return evenly(clip, reference, 1.0)
    found = _search(ours, clip.motion.rate, theirs, guide.rate, settings, endless, progress)
    if not found:
        raise UserError(
            f'"{clip.name}" is too short to follow "{reference.name}", even at 1/'
            f"{settings.slope_limit:g} of its speed: trim the longer one, or retime it first"
        )
    samples, positions = found
    alike = likeness(interpolate(ours[samples], positions), theirs)
    if alike < LEAST_LIKENESS:
        raise no_alignment(clip, reference, alike)
    if not endless:
        return Alignment(clip, samples, positions, alike, is_cyclic=False)
    is_cyclic = False
    if both:
        positions = positions[count - 1 : 2 * count - 1]
        rounds = np.ptp(positions) / period
        if is_cyclic := bool(rounds > 0.5 and abs(rounds - round(rounds)) < WHOLE):
            positions = positions + (round(rounds) - rounds) * period * np.linspace(
                -0.5, 0.5, count
            )
    # One cycle is kept in front, so that filters find no end near the part that is used.
    positions = positions - (positions[0] // period - 1) * period
    clip = looped(clip, int(positions[-1] // period) + 2)
    return Alignment(clip, np.arange(len(clip.motion)), positions, alike, is_cyclic)


def _search(
    ours: Array,
    our_rate: float,
    theirs: Array,
    their_rate: float,
    settings: WarpSettings,
    endless: bool,
    progress: Progress,
) -> tuple[Array, Array] | None:
    fine = columns_per_row(settings.slope_limit)
    rows, columns = _grid(theirs, their_rate, ROW_RATE), _grid(ours, our_rate, ROW_RATE * fine)
    limit, passes = settings.slope_limit, 1 if endless else PASSES
    stages = passes + (settings.cost is Cost.SHAPE)
    our_usual, their_usual, leaps = untimed(ours), untimed(theirs), None
    for done in range(passes):
        take = Signal.of(standardised(ours, our_usual), our_rate, Cost.POSE).at(columns)
        reference = Signal.of(standardised(theirs, their_usual), their_rate, Cost.POSE).at(rows)
        if not (done or endless):
            leaps = cycle_leaps(take, fine)
        report = stage(progress, done / stages, (done + 1) / stages)
        if not (path := cheapest_path(take, reference, limit, leaps, report)):
            return None
        our_usual = interpolate(ours, columns[path.columns])
        their_usual = interpolate(theirs, rows)
    assert path
    samples, positions = _unrolled(path, columns)
    if settings.cost is Cost.SHAPE:
        # Stretching and bending cannot tell left from right, so the poses choose the steps.
        columns = _grid(samples, our_rate, ROW_RATE * fine)
        take = Signal.of(standardised(ours, our_usual)[samples], our_rate, Cost.SHAPE).at(columns)
        reference = Signal.of(standardised(theirs, theirs), their_rate, Cost.SHAPE).at(rows)
        report = stage(progress, passes / stages, 1)
        if path := cheapest_path(take, reference, limit, None, report, positions / columns[1]):
            positions = columns[path.columns]
    positions = blur(positions, SMOOTHING * ROW_RATE)
    positions = interpolate(positions, np.arange(len(theirs)) / rows[1])
    return samples, np.clip(np.maximum.accumulate(positions), 0, len(samples) - 1)


def _grid(curves: Array, rate: float, wanted: float) -> Array:
    """Fractional samples from the first to the last, at about the wanted rate."""
    last = len(curves) - 1
    return np.linspace(0, last, max(round(last * wanted / rate), 1) + 1)


def _unrolled(path: Path, columns: Array) -> tuple[Array, Array]:
    """The order of samples in which the path has no leaps, and its positions in that order."""
    leaps = np.rint(path.leaps * columns[1]).astype(int)
    positions = columns[path.columns] - np.cumsum(leaps)
    steps = np.ones(round(columns[-1]) + 1 - leaps.sum(), int)
    steps[0] = 0
    for row in np.flatnonzero(leaps):
        steps[max(round(positions[row - 1]), 1)] += leaps[row]
    return np.clip(np.cumsum(steps), 0, round(columns[-1])), positions
