"""`diagnose`: a take in, its faults and its quality out."""

from collections import Counter
from dataclasses import dataclass, replace

from ..body.anatomy import Anatomy
from ..feet.contacts import Contacts
from ..feet.floor import Floor
from ..feet.footskate import measure_footskate
from ..feet.soles import Skin
from ..feet.teleports import performance
from ..motion import gaps
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from ..smoothing.smoother import Smoothed, smooth
from .feet import find_heights, find_slides
from .findings import Finding, Kind, worst
from .joints import describe_breaches, find_impossible_joints, find_teleports
from .noise import Removed, find_jitter, find_pops
from .physics import find_impossible_physics

NOISY = 0.0035  # sizes of jitter over the whole body; just above the clean runs of the CMU database


@dataclass(frozen=True)
class Quality:
    """In metres and seconds. Less is better, and what needs feet is None without them."""

    jitter: float  # the body's mean distance from its smoothed self
    pops: int
    impossible_joints: int
    teleports: int
    slide: float | None = None  # the mean speed of planted feet
    floating: float | None = None  # their mean height over the floor
    penetration: float | None = None  # the deepest that a sole goes under it


@dataclass(frozen=True, eq=False)
class Diagnosis:
    findings: tuple[Finding, ...]  # the worst few of each kind, worst first
    unlisted: int  # milder ones that were left out
    quality: Quality
    smoothed: Smoothed | None  # with the default settings; None once it has been used
    jitters: bool
    is_noisy: bool  # whether smoothing has anything to mend


def diagnose(
    motion: Motion,
    anatomy: Anatomy,
    unkeyed: Array | None = None,
    contacts: Contacts | None = None,
    floor: Floor = Floor(),  # noqa: B008
    skin: Skin | None = None,
    unit: float = 1.0,
    progress: Progress = silent,
) -> Diagnosis:
    """`motion` and `unkeyed` are as for `smooth`; `contacts`, `floor` and `skin` as for `ground`.

    `unit` is the metres in a unit of the world.
    """
    smoothed = smooth(motion, anatomy, unkeyed=unkeyed, progress=stage(progress, 0, 0.5))
    motion, metres = gaps.bridged(motion), unit * anatomy.size
    removed = Removed.of(motion, smoothed, anatomy)
    found = [*find_jitter(removed, metres), *find_pops(removed, metres)]
    popped = [each for each in found if each.kind is Kind.POP]
    found += [
        each
        for each in describe_breaches(smoothed.breaches, motion)
        if not any(
            p.bone == each.bone and p.first < each.stop and each.first < p.stop for p in popped
        )
    ]
    jitters = removed.jitter > NOISY or any(each.kind is Kind.JITTER for each in found)
    is_noisy = bool(found or jitters)
    progress(0.6)

    # On the smoothed take, so that a pop is not listed again as what it does to a joint.
    first, stop = performance(smoothed.motion, anatomy)
    part = smoothed.motion.cut(first, stop)
    for each in (*find_impossible_joints(part, anatomy), *find_teleports(part, anatomy, metres)):
        found.append(replace(each, first=first + each.first, stop=first + each.stop))
    counts = Counter(each.kind for each in found)
    quality = Quality(
        removed.jitter * metres,
        counts[Kind.POP],
        counts[Kind.IMPOSSIBLE_JOINT],
        counts[Kind.TELEPORT],
    )
    progress(0.8)

    if anatomy.legs:
        skate = measure_footskate(motion, anatomy, contacts, floor, skin)
        jumps = [each for each in found if each.kind in (Kind.POP, Kind.TELEPORT)]
        found += find_slides(skate, motion, anatomy, unit, jumps)
        if anatomy.is_biped:
            found += find_impossible_physics(smoothed.motion, anatomy, skate.planted, unit, found)
        found += find_heights(skate, motion.rate, anatomy, unit)
        quality = replace(
            quality,
            slide=unit * skate.mean_slide,
            floating=unit * float(skate.floating.sum() / max(skate.planted.sum(), 1)),
            penetration=unit * float(skate.penetration.max()),
        )
    progress(1.0)
    listed = worst(found)
    return Diagnosis(listed, len(found) - len(listed), quality, smoothed, jitters, is_noisy)
