"""Generating the motion between two matched windows."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..feet.blend_offsets import Footwork, solve_footwork
from ..feet.contacts import foot_points
from ..feet.leg_ik import place_feet
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import interpolate, sample
from ..numerics.arrays import Array, ease
from .analysis import AnalysedClip
from .matching import Match

TREADMILL = 0.5  # sizes a second, from which a planted foot's speed is meant, and not slide
EDGE_SECONDS = 0.07  # at the ends of a blend, in which the feet hand over to the clips


@dataclass(frozen=True, eq=False)
class Placement:
    """A turn about the world's origin, then a shift."""

    turn: float
    shift: Array

    def points(self, points: Array, up: Array) -> Array:
        return rotations.rotate(rotations.about(up, self.turn), points) + self.shift

    def after(self, inner: "Placement", up: Array) -> "Placement":
        return Placement(self.turn + inner.turn, self.points(inner.shift, up))


UNMOVED = Placement(0.0, np.zeros(3))


def aligned(earlier: AnalysedClip, later: AnalysedClip, match: Match) -> Placement:
    """Puts the later clip on the earlier one's floor, with the hips together on average."""
    if not (earlier.roams or later.roams):
        return UNMOVED
    up = earlier.anatomy.up
    leave, enter = (
        clip.poses.heads[first : last + 1, earlier.anatomy.hips].mean(axis=0)
        for clip, (first, last) in ((earlier, match.leave), (later, match.enter))
    )
    gap = ground_plane.level(leave, up) - ground_plane.level(enter, up) * np.exp(1j * match.turn)
    rise = earlier.floor(match.leave[0]) - later.floor(match.enter[1])
    return Placement(
        match.turn, ground_plane.spatial(gap, up) + rise * up * bool(earlier.anatomy.legs)
    )


def generate(
    earlier: AnalysedClip,
    later: AnalysedClip,
    match: Match,
    placement: Placement,
    travellers: list[int],
) -> tuple[Motion, Placement]:
    """The transition, and the later clip's placement corrected to suit it."""
    anatomy, rate = earlier.anatomy, earlier.motion.rate
    up = anatomy.up
    leaving, entering = _timing(match)
    weight = ease(np.linspace(0, 1, len(leaving)))
    out = _played(earlier, leaving)
    into = ground_plane.moved(
        _played(later, entering), travellers, up, placement.turn, placement.shift
    )
    blend = _mixed(out, into, weight)
    if not (earlier.roams or later.roams):
        return blend, placement

    # Velocities are blended, not places: a walk then speeds up into a run without a lurch.
    before, after = (forward(motion) for motion in (out, into))
    poses = forward(blend)
    hips = [ground_plane.level(p.heads[:, anatomy.hips], up) for p in (before, after, poses)]
    between = (weight[1:] + weight[:-1]) / 2
    steps = np.diff(hips[0]) * (1 - between) + np.diff(hips[1]) * between
    shift = hips[0][0] + np.r_[0, np.cumsum(steps)] - hips[2]
    blend = ground_plane.moved(blend, travellers, up, 0.0, ground_plane.spatial(shift, up))
    arrival = shift[-1]
    if earlier.planted is not None and later.planted is not None:
        feet = np.stack([foot_points(p, anatomy) for p in (before, after, poses)])
        feet[2] += ground_plane.spatial(shift, up)[:, None]
        holds = np.stack([_holds(earlier.planted, leaving), _holds(later.planted, entering)])
        shares = holds * np.stack([1 - between, between])[..., None]
        work = solve_footwork(*_slips(feet, shares, anatomy, rate), rate)
        blend = ground_plane.moved(
            blend, travellers, up, 0, ground_plane.spatial(work.hips * anatomy.size, up)
        )
        blend = _with_footwork(blend, anatomy, feet, work, weight)
        arrival += work.hips[-1] * anatomy.size
    return blend, replace(placement, shift=placement.shift + ground_plane.spatial(arrival, up))


def _with_footwork(
    blend: Motion, anatomy: Anatomy, feet: Array, work: Footwork, weight: Array
) -> Motion:
    up = anatomy.up
    # A mix of two leg poses is not as high as the mix of their heights.
    out, into, mixed = (feet @ up).reshape(3, -1, 2, 2).mean(axis=3)
    rise = out + (into - out) * weight[:, None] - mixed + work.lift * anatomy.size
    ankles = (
        feet[2, :, ::2] + ground_plane.spatial(work.feet * anatomy.size, up) + rise[..., None] * up
    )
    inside = ease(4 * np.linspace(0, 1, len(weight)))
    return place_feet(blend, anatomy, ankles, work.planted, freedom=inside * inside[::-1])


def _timing(match: Match) -> tuple[Array, Array]:
    """Each clip's fractional samples. The tempo glides from the one's own to the other's."""
    out, into = (last - first for first, last in (match.leave, match.enter))
    length = (out + into) // 2
    t = np.linspace(0, 1, length + 1)
    phase = ease(t) + t * (1 - t) * length * ((1 - t) / out - t / into)
    return match.leave[0] + phase * out, match.enter[0] + phase * into


def _played(clip: AnalysedClip, positions: Array) -> Motion:
    first, last = clip.closing if positions[0] >= clip.closing[0] else clip.opening
    first, last = max(first, int(positions[0]) - 1), min(last, int(positions[-1]) + 2)
    return sample(clip.motion.cut(first, last + 1), positions - first)


def _mixed(out: Motion, into: Motion, weight: Array) -> Motion:
    """Each bone goes the same way round throughout, even where the two are half a turn apart."""
    signs = np.where((out.rotations * into.rotations).sum(axis=(0, 2)) < 0, -1.0, 1.0)
    share = weight[:, None, None]
    quats = out.rotations + (into.rotations * signs[:, None] - out.rotations) * share
    return replace(
        out,
        rotations=rotations.normalize(quats),
        translations=out.translations + (into.translations - out.translations) * share,
        scales=out.scales + (into.scales - out.scales) * share,
    )


def _holds(planted: Array, positions: Array) -> Array:
    """(frames - 1, 4): how firmly each point stands through each step, from 0 to 1."""
    middles = (positions[1:] + positions[:-1]) / 2
    return np.clip(interpolate(planted.astype(float), middles), 0, 1)


def _slips(feet: Array, shares: Array, anatomy: Anatomy, rate: float) -> tuple[Array, Array]:
    """The unwanted steps of the point that bears each foot, and how firmly it stands.

    `feet` (3, frames, 4, 3) are the two clips' and the blend's; `shares` are the clips' holds.
    """
    steps = np.diff(ground_plane.level(feet, anatomy.up), axis=1) / anatomy.size
    holds = shares.sum(axis=0)
    own = (steps[:2] * shares).sum(axis=0) / np.maximum(holds, 1e-9)
    edge = ease(np.arange(len(own)) / (EDGE_SECONDS * rate))
    slide = np.exp(-((np.abs(own) * rate / TREADMILL) ** 4)) * (edge * edge[::-1])[:, None]
    slips = (steps[2] - own * (1 - slide)).reshape(-1, 2, 2)
    heel, toe = np.moveaxis(ease(2 * holds - 0.5).reshape(-1, 2, 2), 2, 0)
    # A flat foot turns about its ball, unless that is only the guessed tail of a bone.
    on_toes = anatomy.legs[0].toe is not None
    heel, toe = (heel * (1 - toe), toe) if on_toes else (heel, toe * (1 - heel))
    firm = heel + toe
    return (slips[..., 0] * heel + slips[..., 1] * toe) / np.maximum(firm, 1e-9), firm**2
