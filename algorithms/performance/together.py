"""Keeping performers together through a change: apart as they were, and in touch where they were.

The bodies are shifted first, slowly and within their steps. The arms and spines do the rest.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ..body.ground_plane import level
from ..feet.contacts import find_contacts
from ..feet.restepping import restepped
from ..ik.goals import Position
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, ease, length
from ..numerics.filters import averaged, running_median
from ..numerics.progress import Progress, silent, stage
from ..retargeting.hands import palms, reach_with_palms
from .figures import ELBOWS, PALMS, Figure, Performer, clock_of, off_clock
from .spacing import Tie, shifts_for
from .touches import Touch, find_touches

NEAR = (1.2, 2.5)  # legs between the hips: their distance matters fully, and hardly
NEARNESS, AFAR = 0.5, 0.02  # its weights then, against 1 for a touch
CROWDED, ELBOW_ROOM = 0.85, 0.7  # that share of it, up to that many legs, is always kept
FIRMER = 4.0
ONE_SPOT = 0.12  # legs; hips that come so close were not captured together
NOISE_SECONDS = 0.1  # the blur on what a noisy capture says of a distance
MET = 0.012  # legs by which a distance may be off, and nothing is done
ROUNDS = 3  # each gives the feet, and then the other's arm, what an arm could not reach
ELBOW_WEIGHT = 10.0


@dataclass(frozen=True, eq=False)
class Together:
    motions: list[Motion]  # the very ones that were given, where nothing had to be done
    touched: bool
    miss: float  # the furthest that a touching hand stays from its place
    missed_at: float  # seconds on the clock


def keep_together(
    before: Sequence[Performer],
    after: Sequence[Performer],
    fixed: Sequence[bool],
    is_retargeted: bool,
    progress: Progress = silent,
) -> Together:
    """All have legs, and one way up. Those that are `fixed` do not move.

    Retargeted bodies are brought to one stage. Otherwise `before` may be noisy, and only those who
    come near each other are tied.
    """
    clock, up = clock_of([each.motion for each in before]), before[0].body.anatomy.up
    rate, old = 1 / (clock[1] - clock[0]), [Figure.of(each, clock) for each in before]
    new = [Figure.of(each, clock) for each in after]
    growth = [ours.leg / theirs.leg for ours, theirs in zip(new, old, strict=True)]
    pairs = [(a, b) for a, b in combinations(range(len(old)), 2) if _have_room(old[a], old[b])]
    touches = [t for t in find_touches(old, rate) if tuple(sorted((t.one, t.other))) in pairs]
    leg = min(figure.leg for figure in new)

    def steadied(gaps: Array) -> Array:
        return gaps if is_retargeted else averaged(running_median(gaps), NOISE_SECONDS * rate)

    def gaps_of(performers: Sequence[Performer]) -> list[Array]:
        figures = [Figure.of(each, clock) for each in performers]
        return [steadied(touch.gaps(figures, growth)) for touch in touches]

    ties = [_spacing(old, new, growth, *pair, AFAR * is_retargeted) for pair in pairs]
    ties = [replace(tie, gaps=steadied(tie.gaps)) for tie in ties]
    result, wanted = list(after), gaps_of(after)
    left, stances = wanted, {}
    for done in range(ROUNDS):
        held = [Tie(t.one, t.other, gap, t.weights) for t, gap in zip(touches, wanted, strict=True)]
        shifts = shifts_for(ties + held, new, fixed, up, rate)
        for _ in range(ROUNDS):
            ties = [_unless_crowded(tie, new, shifts, up, rate) for tie in ties]
            shifts = shifts_for(ties + held, new, fixed, up, rate)
        for index, each in enumerate(after):
            result[index], anatomy = each, each.body.anatomy
            if length(shifts[:, index]).max() > MET * leg:
                if index not in stances:
                    stances[index] = find_contacts(each.motion, anatomy).stances(each.motion)
                way = off_clock(shifts[:, index], each.motion, clock)
                motion = restepped(each.motion, anatomy, way, stances[index])
                result[index] = replace(each, motion=motion)
        left, told = gaps_of(result), stage(progress, done / ROUNDS, (done + 1) / ROUNDS)
        for _ in range(2):
            if any(
                (length(g) * t.weights).max() > MET * leg
                for t, g in zip(touches, left, strict=True)
            ):
                result = _reaching(result, touches, left, fixed, clock, told)
                left = gaps_of(result)
        if _misses(touches, left, len(clock)).max() < 2 * MET * leg:
            break
        wanted = [gap + 2 * rest for gap, rest in zip(wanted, left, strict=True)]
    misses = _misses(touches, left, len(clock))
    motions = [each.motion for each in result]
    return Together(motions, bool(touches), float(misses.max()), float(clock[misses.argmax()]))


def _have_room(one: Figure, other: Figure) -> bool:
    return bool(length(one.hips - other.hips).min() > ONE_SPOT * min(one.leg, other.leg))


def _spacing(
    old: Sequence[Figure], new: Sequence[Figure], growth: list[float], a: int, b: int, afar: float
) -> Tie:
    apart, (near, far) = old[a].hips - old[b].hips, NEAR
    legs = 2 * length(apart) / (old[a].leg + old[b].leg)
    weights = afar + NEARNESS * ease((far - legs) / (far - near))
    return Tie(a, b, apart * (growth[a] + growth[b]) / 2 - (new[a].hips - new[b].hips), weights)


def _unless_crowded(
    tie: Tie, figures: Sequence[Figure], shifts: Array, up: Array, rate: float
) -> Tie:
    """Firmer wherever the hands have pulled two bodies into each other."""
    apart = figures[tie.one].hips - figures[tie.other].hips
    now, wanted = (
        level(apart + way, up) for way in (shifts[:, tie.one] - shifts[:, tie.other], tie.gaps)
    )
    room = np.minimum(CROWDED * np.abs(wanted), ELBOW_ROOM * figures[tie.one].leg)
    crowded = (now * np.conj(wanted)).real < room * np.abs(wanted)
    return replace(
        tie, weights=tie.weights * (1 + FIRMER * averaged(crowded * 1.0, NOISE_SECONDS * rate))
    )


def _misses(touches: Sequence[Touch], gaps: Sequence[Array], frames: int) -> Array:
    """(frames,), of the hands whose touch is beyond doubt."""
    pairs = ((t, gap) for t, gap in zip(touches, gaps, strict=True) if t.place in PALMS)
    return np.max([np.zeros(frames), *(length(gap) * t.holds for t, gap in pairs)], 0)


def _reaching(
    performers: Sequence[Performer],
    touches: Sequence[Touch],
    gaps: Sequence[Array],
    fixed: Sequence[bool],
    clock: Array,
    progress: Progress,
) -> list[Performer]:
    """Two hands meet in between, the longer arm going further."""
    result = list(performers)
    reach = [each.body.leg_length * (not held) for each, held in zip(result, fixed, strict=True)]
    for index, performer in enumerate(performers):
        own = [(t, gap) for t, gap in zip(touches, gaps, strict=True) if t.one == index]
        if fixed[index] or not own:
            continue
        moves, weights = np.zeros((len(clock), 8, 3)), np.zeros((len(clock), 8))
        for touch, gap in own:
            meets = touch.is_mutual or touch.place in ELBOWS
            share = reach[index] / (reach[index] + reach[touch.other]) if meets else 1
            moves[:, touch.place] += gap * share * touch.weights[:, None]
            weights[:, touch.place] += touch.weights
        moves /= np.maximum(weights, 1)[..., None]
        body, motion = performer.body, performer.motion
        moves, poses = off_clock(moves, motion, clock), forward(motion)
        places = np.stack([palm.path(poses) for palm in palms(body)], axis=1) + moves[:, PALMS]
        weights = off_clock(weights, motion, clock).clip(0, 1)
        elbows = [
            Position(
                Point.on(arm.lower),
                poses.heads[:, arm.lower] + moves[:, at],
                ELBOW_WEIGHT * weights[:, at],
            )
            for arm, at in zip(body.anatomy.arms, ELBOWS, strict=True)
            if weights[:, at].any()
        ]
        told = stage(progress, index / len(performers), (index + 1) / len(performers))
        matters = weights.max(axis=1) > 1e-3
        motion = reach_with_palms(motion, body, body.anatomy, places, matters, told, elbows)
        result[index] = replace(performer, motion=motion)
    return result
