"""Names for the kinds whose motion is unmistakable, and letters for the rest."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from ..learned.actions import name_of
from ..numerics.arrays import Array, length, unit
from ..numerics.progress import Progress
from .descriptors import RATE, Descriptors, local_mean, slope
from .landmarks import ELBOWS, FEET, HANDS, HEAD, KNEES

FEWEST = 12  # samples
MOST = int(30 * RATE)  # samples of a behaviour that are looked at
AGREEMENT = 0.7  # of a kind's time, that must suggest the same name

# In the units of `Signs`. None is derived or cited: they were chosen with the nine labelled takes
# of CMU subject 86 in view, as docs/segmentation.md says of all its constants.
ON_ITS_FEET, ERECT, STANDING = 0.55, 0.8, 0.93  # upright: leans of 57, 37 and 22 degrees
LEVEL = 0.1  # climb
JUMP_FLIGHT, JUMP_LAUNCH, FEET_TOGETHER = 0.12, 1.0, 0.05
STRIDING = 0.12  # stride
RUN_BOUNCE, RUN_LAUNCH, RUN_FLIGHT, RUN_SPEED = 0.45, 0.35, 0.035, 0.7
GROUNDED = 0.045  # flight
ARMS_DOWN = 0.5  # hanging: within 60 degrees
WALK_BOUNCE, WALK_LAUNCH, WALK_SPEED = -0.3, 0.2, 0.25
TURN_ANGLE, TURN_STIR = 1.5, 1.0
IDLE_ANGLE, IDLE_STIR = 0.5, 0.13


@dataclass(frozen=True)
class Signs:
    """What is measured on one behaviour of a biped. Lengths are in sizes."""

    speed: float  # forward, a second
    stir: float  # the speed of the busiest point
    stride: float  # the spread of one foot's lead over the other
    steps: int  # how often the lead changes
    bounce: float  # from -1, hips lowest with the feet apart as in a walk, to 1 as in a run
    flight: float  # how far the lower foot gets above its usual height
    launch: float  # the hips' highest upward speed
    uneven: float  # how far the feet move against each other
    climb: float  # the change of the feet's height from start to end
    turn: float  # radians
    upright: float  # the cosine of the lean of the trunk or the thighs, whichever is greater
    hanging: float  # the cosine of the angle from straight down of the more raised forearm


def label_kinds(
    descriptors: Descriptors,
    spans: Sequence[slice],
    kinds: Sequence[int],
    actions: Array | None,
    progress: Progress,
) -> list[str]:
    """A label for each behaviour: the same within a kind, and never between two.

    The network's `actions` go before the rules here.
    """
    suggested: dict[int, Counter[str]] = {kind: Counter() for kind in kinds}
    for span, kind in zip(spans, kinds, strict=True):
        suggested[kind][suggest(descriptors, span)] += max(span.stop - span.start, 1)
        progress(span.stop / len(descriptors))
    labels, used = {}, Counter[str]()
    for kind, names in suggested.items():
        name, samples = names.most_common(1)[0]
        name = name if samples >= AGREEMENT * names.total() else ""
        if actions is not None:
            own = [actions[span] for span, each in zip(spans, kinds, strict=True) if each == kind]
            name = name_of(np.concatenate(own)) or name
        used[name] += 1
        numbered = name if used[name] == 1 else f"{name} {used[name]}"
        labels[kind] = numbered if name else letters(used[name] - 1)
    return [labels[kind] for kind in kinds]


def letters(index: int) -> str:
    """A to Z, then AA, AB and so on."""
    higher, last = divmod(index, len(ascii_uppercase))
    return (letters(higher - 1) if higher else "") + ascii_uppercase[last]


def suggest(descriptors: Descriptors, span: slice) -> str:
    """A name, or "" in any doubt: a wrong name is worse than a letter."""
    if not descriptors.is_biped or span.stop - span.start < FEWEST:
        return ""
    signs = measure(descriptors, slice(span.start, min(span.stop, span.start + MOST)))
    if signs.upright < ON_ITS_FEET or abs(signs.climb) > LEVEL:
        return ""
    if signs.flight > JUMP_FLIGHT and signs.launch > JUMP_LAUNCH and signs.uneven < FEET_TOGETHER:
        return "Jump"
    gait = signs.steps >= 2 and signs.stride > STRIDING and signs.upright > ERECT
    springy = signs.bounce > RUN_BOUNCE and signs.launch > RUN_LAUNCH and signs.flight > RUN_FLIGHT
    if gait and springy and signs.speed > RUN_SPEED:
        return "Run"
    if signs.flight > GROUNDED or signs.hanging < ARMS_DOWN:
        return ""
    if (
        gait
        and signs.speed > WALK_SPEED
        and (signs.bounce < WALK_BOUNCE or signs.launch < WALK_LAUNCH)
    ):
        return "Walk"
    if signs.upright < STANDING or abs(signs.speed) > WALK_SPEED or signs.stride > STRIDING:
        return ""
    if abs(signs.turn) > TURN_ANGLE and signs.stir < TURN_STIR:
        return "Turn"
    return "Idle" if signs.stir < IDLE_STIR and abs(signs.turn) < IDLE_ANGLE else ""


def measure(descriptors: Descriptors, span: slice) -> Signs:
    points = local_mean(descriptors.points[span], 0.04)
    height, velocity = descriptors.height[span], local_mean(descriptors.velocity[span], 0.04)
    apart = points[:, FEET[0]] - points[:, FEET[1]]
    lead = apart[:, 0] - apart[:, 0].mean()
    sides = np.sign(lead[np.abs(lead) > 0.5 * lead.std()])
    bob, spread = (values - local_mean(values, 0.25) for values in (height, np.abs(lead)))
    lower_foot = height + points[:, FEET, 2].min(axis=1)
    ground = [np.percentile(part, 20) for part in np.array_split(lower_foot, 3)]
    trunk, thighs = points[:, HEAD], -points[:, KNEES].mean(axis=1)
    speeds = length(slope(local_mean(points, 0.08), RATE) + velocity[:, None])
    return Signs(
        speed=float(np.median(velocity[:, 0])),
        stir=float(np.percentile(speeds.max(axis=1), 70)),
        stride=float(lead.std()),
        steps=int(np.count_nonzero(np.diff(sides))),
        bounce=float(bob @ spread / (length(bob) * length(spread) + 1e-12)),
        flight=float(np.percentile(lower_foot, 98) - np.percentile(lower_foot, 20)),
        launch=float(velocity[:, 2].max()),
        uneven=float(length(np.append(apart[:, :2].std(axis=0), np.abs(apart[:, 2]).mean()))),
        climb=float(ground[-1] - ground[0]),
        turn=float(descriptors.turning[span].sum() / RATE),
        upright=min(float(np.median(unit(v)[:, 2])) for v in (trunk, thighs)),
        hanging=float(np.median(unit(points[:, ELBOWS] - points[:, HANDS])[..., 2].min(axis=1))),
    )
