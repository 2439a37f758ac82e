"""Putting one part of a motion onto another, after Juang and Lin, and Heck et al. (2006)."""

from dataclasses import dataclass, replace

import numpy as np

from ..blending.root_path import HEADING_SECONDS, PATH_SECONDS
from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import is_loop, repeated
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion, concatenate
from ..motion.resampling import mixed
from ..numerics.arrays import Array, ease
from ..numerics.filters import blur
from .regions import Group, bones_of, spine_of
from .rhythm import Fitted, fitted
from .settings import Fit, Settings
from .tuning import THRESHOLD, raised_shares, tuned

TRAVELLING = 0.3  # sizes a second, from which a body's front is where its hips face
MOST_GAZE = np.radians(50)  # by which the front of one who stands may differ from that
MOST_SWIVEL = np.radians(35)  # of an arm that is spliced without the trunk


@dataclass(frozen=True, eq=False)
class _Front:
    """Where a body is and faces, without the sway of its steps."""

    places: Array  # complex
    headings: Array

    @classmethod
    def of(cls, motion: Motion, anatomy: Anatomy) -> "_Front":
        poses = forward(motion)
        path = blur(poses.heads[:, anatomy.hips], PATH_SECONDS * motion.rate)
        headings = blur(ground_plane.headings(poses, anatomy), HEADING_SECONDS * motion.rate)
        return cls(ground_plane.level(path, anatomy.up), headings)

    def steps(self) -> tuple[Array, Array]:
        """The travel in a sample, as the body sees it, and the turn."""
        return np.gradient(self.places) * np.exp(-1j * self.headings), np.gradient(self.headings)

    def removed(self, motion: Motion, anatomy: Anatomy) -> Motion:
        shift = ground_plane.spatial(-self.places * np.exp(-1j * self.headings), anatomy.up)
        return ground_plane.moved(motion, [anatomy.hips], anatomy.up, -self.headings, shift)


def splice(
    base: Motion,
    anatomy: Anatomy,
    source: Motion,
    span: tuple[int, int],
    settings: Settings,
    query: Motion | None = None,
) -> tuple[Motion, str]:
    """The base with the source's part over the samples in `span`, and in words how it was fitted.

    Both have one skeleton and rate. Tuning is towards the `query`, or else the base in the span.
    """
    (first, stop), groups = span, settings.groups
    if settings.fit is not Fit.SCALE and is_loop(source, anatomy):
        source = repeated(source, 2 * int((stop - first) / (len(source) - 1)) + 4)
    part, front = base.cut(first, stop), _Front.of(source, anatomy)
    if Group.HIPS not in groups:
        front = replace(front, headings=front.headings + _gaze(source, base, anatomy, front))
    fit = fitted(front.removed(source, anatomy), part, anatomy, settings.fit)
    moving, tuning = _tuned(fit.motion, query or part, anatomy, settings)
    wanted, bones = part.map(np.array), bones_of(anatomy, groups)
    for values, new in zip(wanted.arrays(), moving.arrays(), strict=True):
        values[:, bones] = new[:, bones]

    # A cubic Bezier with level handles at a third of the way from each end.
    ramp, samples = min(settings.ease * base.rate, (len(part) - 1) / 2) + 1e-9, np.arange(len(part))
    share = ease(samples / ramp) if first else np.ones(len(part))
    share *= ease(samples[::-1] / ramp) if stop < len(base) else 1
    whole = _Front.of(base, anatomy)
    own = _Front(whole.places[first:stop], whole.headings[first:stop])
    if Group.HIPS not in groups:
        wanted = _aimed(wanted, moving, own.headings, anatomy, groups)
    result = concatenate([base.cut(0, first), mixed(part, wanted, share), base.cut(stop)])
    if Group.HIPS in groups:
        result = _travelling(result, first, own, fit, front, share, anatomy)
    return result, fit.how + tuning


def _gaze(source: Motion, base: Motion, anatomy: Anatomy, front: _Front) -> float:
    """A boxer stands side on, and looks where the punches go."""
    if anatomy.head is None or not anatomy.legs:
        return 0.0
    ours, theirs = forward(base.thinned(200)), forward(source)
    eyes = np.einsum("fij,fi->j", ours.axes[:, anatomy.head], anatomy.facing(ours))
    looks = ground_plane.level(theirs.axes[:, anatomy.head] @ eyes, anatomy.up)
    aside = np.angle((looks * np.exp(-1j * front.headings)).mean())
    pace = abs(front.steps()[0].mean()) * source.rate / anatomy.size
    return float(np.clip(aside, -MOST_GAZE, MOST_GAZE) * ease(2 - pace / TRAVELLING * 2))


def _tuned(
    motion: Motion, query: Motion, anatomy: Anatomy, settings: Settings
) -> tuple[Motion, str]:
    """And what the automatic test chose, in words to append."""
    sides = [side for side in range(len(anatomy.arms)) if Group(side) in settings.groups]
    if not (settings.auto_tuning and sides):
        amounts = {anatomy.arms[side].upper: settings.tuning for side in sides if settings.tuning}
        return tuned(motion, query, amounts), ""
    shares = raised_shares(motion, query, anatomy)
    low = [side for side in sides if shares[side] < THRESHOLD]
    which = {(): "no arm", (0,): "the left arm", (1,): "the right arm", (0, 1): "both arms"}
    amounts = {anatomy.arms[side].upper: 1.0 for side in low}
    return tuned(motion, query, amounts), f", with {which[tuple(low)]} tuned"


def _aimed(
    motion: Motion, source: Motion, headings: Array, anatomy: Anatomy, groups: tuple[Group, ...]
) -> Motion:
    """The part faces the base's front as it faced the source's, however the hips sway."""
    theirs = rotations.multiply(
        rotations.about(anatomy.up, headings)[:, None], world_rotations(source)
    )
    world, spine = world_rotations(motion), spine_of(anatomy)
    chains = [
        [arm.upper] for group, arm in zip(Group, anatomy.arms, strict=False) if group in groups
    ]
    is_shared = Group.TRUNK in groups and bool(spine)
    quats = motion.rotations.copy()
    for chain in [spine] if is_shared else chains:
        turn = rotations.multiply(theirs[:, chain[-1]], rotations.inverse(world[:, chain[-1]]))
        turn = rotations.to_rotvec(turn)
        if not is_shared:
            turn = np.outer(MOST_SWIVEL * np.tanh(turn @ anatomy.up / MOST_SWIVEL), anatomy.up)
        for bone in chain:
            own = rotations.rotate(rotations.inverse(world[:, bone]), turn / len(chain))
            quats[:, bone] = rotations.multiply(quats[:, bone], rotations.from_rotvec(own))
    return replace(motion, rotations=quats)


def _travelling(
    motion: Motion,
    first: int,
    own: _Front,
    fit: Fitted,
    front: _Front,
    share: Array,
    anatomy: Anatomy,
) -> Motion:
    """Other legs bring their hips and their travel. All after them carries on from there."""
    up, hips, stop = anatomy.up, anatomy.hips, first + len(share)
    changes = [
        share * (np.interp(fit.positions, np.arange(len(theirs)), theirs) * fit.pace - ours)
        for ours, theirs in zip(own.steps(), front.steps(), strict=True)
    ]

    def summed(steps: Array) -> Array:
        return np.r_[0, np.cumsum(steps[1:] + steps[:-1]) / 2]

    headings = own.headings + summed(changes[1])
    steps = (own.steps()[0] + changes[0]) * np.exp(1j * headings)
    places = own.places + summed(steps - np.gradient(own.places))
    part, theirs = motion.cut(first, stop), ground_plane.chain_poses(fit.motion, hips)
    still = own.removed(part, anatomy)
    part = mixed(
        still, ground_plane.posed(still, hips, theirs.heads[:, -1], theirs.axes[:, -1]), share
    )
    parts = [
        motion.cut(0, first),
        ground_plane.moved(part, [hips], up, headings, ground_plane.spatial(places, up)),
    ]
    if stop < len(motion):
        turn = headings[-1] - own.headings[-1]
        shift = ground_plane.spatial(places[-1] - own.places[-1] * np.exp(1j * turn), up)
        parts.append(ground_plane.moved(motion.cut(stop), [hips], up, turn, shift))
    return concatenate(parts)
