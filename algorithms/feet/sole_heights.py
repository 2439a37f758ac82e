"""How far each foot must rise or sink for its sole to be on its surface, and never in it."""

import numpy as np

from ..ik.two_bone import NEARLY_STRAIGHT
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, ease, length, runs, unit
from ..numerics.filters import blur, running
from ..numerics.release import released
from .footing import Footing
from .surfaces import Surfaces

RISE_RELEASE = 0.15  # the same for its height, so that it clears the floor in time
LIFT_SECONDS = 0.03  # the blur on lifting a swinging foot out of the floor
LANDING = 0.07  # seconds by which a contact may be early or late
TIPTOE = 0.035  # sizes by which the ankle of a pitched foot is too high for it to be flat
STRAIGHT_LEG = 5.0  # times the say in a footprint's place, as a straight leg cannot reach further
BESIDE = 0.6  # the share of a contact with both feet down, from which the body stands


def sole_rises(motion: Motion, footing: Footing, surfaces: Surfaces, shifts: Array) -> Array:
    """(frames, 2): onto the surface while planted, and out of it at all times."""
    soles, up, rate, poses = footing.soles, footing.anatomy.up, motion.rate, forward(motion)
    stance, leeway = footing.supports.standing, soles.tolerance
    rises = np.zeros(stance.shape)
    for side, outline in enumerate(soles.outlines(poses, up)):
        clear = surfaces.clearances(outline + shifts[:, side, None], side).min(axis=1)
        straightness, keeping = _keeping_span(soles.legs[side].points(poses), shifts[:, side], up)
        wanted, usual = clear.copy(), np.zeros(len(clear))
        for first, stop in runs(stance[:, side]):
            span = slice(first, stop)
            say = np.where(footing.supports.upright[span], STRAIGHT_LEG, 1.0)
            height = np.average(clear[span], weights=say)
            if not soles.skins and straightness[span].max() > 0.5:
                usual[span] = _hanging(footing, side, span, height)
            wanted[span] = usual[span] + np.clip(
                height - usual[span], -soles.tolerance / 3, soles.tolerance
            )
        free = usual + leeway * _saturated((clear + keeping - usual) / leeway)
        wanted += straightness * (free - wanted)
        if not soles.skins:
            wanted += (clear - wanted).clip(0, _still_in_the_air(clear, stance[:, side], rate))
        rise, known = wanted - clear, stance[:, side].copy()
        for first, stop in runs(footing.supports.stance[:, side]):
            # A foot that stays planted while its knee goes down keeps its correction.
            if len(stood := first + np.flatnonzero(known[first:stop])):
                rise[first:stop] = np.interp(np.arange(first, stop), stood, rise[stood])
                known[first:stop] = True
        if soles.skins:
            near = ease(2 - np.abs(clear + rise) / (TIPTOE * footing.anatomy.size))
            rise -= (clear + rise) * near * ~stance[:, side]
        rise = released(rise[:, None], known, RISE_RELEASE * rate)[:, 0]
        sunk = np.maximum(-leeway - clear - rise, 0) * ~stance[:, side]
        rises[:, side] = rise + covering(sunk, rate) * ~stance[:, side]
    return rises


def _still_in_the_air(clear: Array, stance: Array, rate: float) -> Array:
    """How high a bare foot is over its step while it lands or leaves, which is no error.

    A foot stops going forward before it is down, so a contact begins a little early.
    """
    over = np.zeros(len(clear))
    for first, stop in runs(stance):
        span = np.arange(first, stop)
        ends = np.minimum(
            np.where(first, span - first, np.inf),
            np.where(stop < len(clear), stop - 1 - span, np.inf),
        )
        over[span] = (clear[span] - np.median(clear[span])).clip(0) * ease(
            2 - ends / (LANDING * rate)
        )
    return over


def _hanging(footing: Footing, side: int, span: slice, height: float) -> float:
    """How high a bare foot is left that stands beside a lower one, and cannot reach any further.

    Lowering the whole body for it would bend the other knee, which was captured right.
    """
    supports = footing.supports
    both = supports.stance[span].all(axis=1)
    if both.mean() < BESIDE:
        return 0.0
    heights = supports.points[span][both] @ supports.up * footing.anatomy.size
    over = np.median(heights[:, side] - heights[:, 1 - side]) - footing.soles.tolerance
    return float(np.clip(over, 0, max(height, 0)))


def _keeping_span(joints: Array, shifts: Array, up: Array) -> tuple[Array, Array]:
    """How straight a leg is, from 0 to 1, and the rise with which its shifted ankle keeps that.

    Near straight, a millimetre of reach moves the knee by a centimetre, so the height gives way.
    """
    thigh, shin = unit(np.diff(joints[:, :3], axis=1)).swapaxes(0, 1)
    bend = np.arccos(np.clip(dot(thigh, shin), -1, 1))
    leg = joints[:, 2] - joints[:, 0]
    drop, level = -leg @ up, leg + shifts - (leg @ up)[:, None] * up
    rise = drop - np.sqrt(np.maximum(dot(leg, leg) - dot(level, level), 0))
    return ease(2 - bend / NEARLY_STRAIGHT) * (drop > length(level)), rise


def _saturated(values: Array) -> Array:
    """Hardly changed up to 0.7, and never beyond 1."""
    return values / (1 + values**6) ** (1 / 6)


def covering(values: Array, rate: float) -> Array:
    """A smooth curve that is about as high as `values` where they are, and zero elsewhere."""
    deviation = LIFT_SECONDS * rate
    return np.maximum(
        blur(running(values, round(deviation)).max(axis=-1), deviation, "held"), values
    )
