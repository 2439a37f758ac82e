"""Slide, float and penetration, from the measure that Ground and Lock Feet use."""

from collections.abc import Iterator

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.roles import SIDES
from ..feet.footskate import GLANCE, Footskate
from ..feet.soles import foot_bones
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.filters import averaged
from .findings import Finding, Kind, distance_text, stretches

# In sizes. A rigid foot does not roll, so even an optical take slides, and more as it goes faster.
# These lie just above what most clean takes of the CMU database have.
CREEP = 0.08  # a second, under a body that stands
ROLL = 0.2  # of the hips' speed
SLIDE = 0.08  # in one stretch
OFF_FLOOR = 0.025  # 3 cm on an adult
CLEARLY = 3.0  # times the soles' tolerance, by which a whole take is off; 1 cm with a mesh
SPEED_SECONDS = 0.1  # the blur on speeds
SHORTEST = 0.2  # seconds
PAUSE = 1.0  # seconds within which a fault that comes back is the same finding


def find_slides(
    skate: Footskate, motion: Motion, anatomy: Anatomy, unit: float, jumps: list[Finding]
) -> Iterator[Finding]:
    """The slide that comes with any of the `jumps` is not listed again."""
    rate, size = motion.rate, anatomy.size
    hips = ground_plane.chain_poses(motion, anatomy.hips).heads[:, -1]
    speeds = np.abs(
        averaged(np.gradient(ground_plane.level(hips, anatomy.up)), SPEED_SECONDS * rate)
    )
    excess = (skate.slide - (CREEP * size + ROLL * rate * speeds)[:, None]) * skate.planted
    margin = int(np.ceil(GLANCE * rate))
    for jump in jumps:
        excess[max(jump.first - margin, 0) : jump.stop + margin] = 0
    sliding = (averaged(excess, SPEED_SECONDS * rate) > 0) & skate.planted
    for side, bone in enumerate(foot_bones(anatomy.legs)):
        for first, stop in stretches(sliding[:, side], PAUSE * rate, SHORTEST * rate):
            way = float(skate.slide[first:stop, side].sum() / rate)
            undue = float(excess[first:stop, side] @ sliding[first:stop, side] / rate)
            if undue > SLIDE * size:
                seconds = (stop - first) / rate
                text = (
                    f"The {SIDES[side]} foot slides {distance_text(way * unit)} in {seconds:.1f} s"
                )
                # A long stretch is no worse for its length: by the second, from one on.
                severity = max(undue / (SLIDE * size) / max(seconds, 1), 1)
                yield Finding(Kind.SLIDE, first, stop, bone, way * unit, severity, text)


def find_heights(skate: Footskate, rate: float, anatomy: Anatomy, unit: float) -> Iterator[Finding]:
    """A take that is off the floor throughout is one finding. What goes beyond that are others."""
    standing, least = skate.planted.any(axis=1), OFF_FLOOR * anatomy.size
    bones = foot_bones(anatomy.legs)
    for kind, values, where in (
        (Kind.FLOAT, skate.floating, "above"),
        (Kind.PENETRATION, skate.penetration, "below"),
    ):
        usual = _usual(values, skate.planted)
        if usual > (clearly := CLEARLY * skate.tolerance):
            first, last = np.flatnonzero(standing)[[0, -1]].tolist()
            text = f"The take stands {distance_text(usual * unit)} {where} the floor"
            yield Finding(kind, first, last + 1, anatomy.hips, usual * unit, usual / clearly, text)
        off = values.max(axis=1) > usual + least + skate.tolerance
        for first, stop in stretches(off, PAUSE * rate, SHORTEST * rate):
            side, most = (
                int(values[first:stop].max(axis=0).argmax()),
                float(values[first:stop].max()),
            )
            text = f"The {SIDES[side]} foot is up to {distance_text(most * unit)} {where} the floor"
            yield Finding(kind, first, stop, bones[side], most * unit, (most - usual) / least, text)


def _usual(values: Array, planted: Array) -> float:
    return float(np.median(values[planted])) if planted.any() else 0.0
