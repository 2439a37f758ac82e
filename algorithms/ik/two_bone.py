"""The solver's last stage: two-bone limbs, closed exactly by the law of cosines."""

from dataclasses import replace

import numpy as np

from ..body.ground_plane import only_bones
from ..body.joints import DEEPEST_BEND, hinge_axes
from ..body.limbs import Limb
from ..motion import rotations
from ..motion.kinematics import forward, world_rotations
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, ease, length, unit
from ..numerics.filters import blur
from ..numerics.release import released
from .goals import FIRM, Reach

SLACK_SHARE = 0.6  # of the way to a straight leg that a knee may be opened
KNEE_SECONDS = 0.035  # the blur on the change of a nearly straight knee
NEARLY_STRAIGHT = np.radians(20)  # from twice this bend, a knee is solved exactly
CLEAR_CHANGE = np.radians(8)
RELEASE = 0.2  # seconds in which a limb lets go of what this stage added


def close(motion: Motion, goal: Reach) -> Motion:
    """Meets the goal where it is firm, but for what would snap the knee or the elbow."""
    firm = np.broadcast_to(goal.weights, len(motion)) >= FIRM
    if not firm.any():
        return motion
    chain, limb = _alone(motion, goal.limb)[1:]
    joints = limb.points(forward(chain))[:, :3]
    top, end, release = joints[:, 0], joints[:, 2], RELEASE * motion.rate
    wanted = end + released(goal.targets - end, firm, release) - top
    present, bones = length(end - top), length(np.diff(joints, axis=1))
    spans = present + _softened(length(wanted) - present, bones.sum(axis=1) - present)
    spans = _with_calm_knees(spans, present, bones, goal.calm, motion.rate)
    turned = None
    if goal.rotations is not None and limb.end is not None:
        now = world_rotations(chain)[:, limb.end]
        turns = rotations.to_rotvec(rotations.multiply(goal.rotations, rotations.inverse(now)))
        turned = rotations.multiply(rotations.from_rotvec(released(turns, firm, release)), now)
    return reach(motion, goal.limb, top + _resized(wanted, spans, goal.up), turned)


def _alone(motion: Motion, limb: Limb) -> tuple[list[int], Motion, Limb]:
    """The bones down to the limb's tip, their motion, and the limb among them."""
    bones = motion.skeleton.chain(limb.tip)
    end, toe = (None if bone is None else bones.index(bone) for bone in (limb.end, limb.toe))
    within = Limb(bones.index(limb.upper), bones.index(limb.lower), end, toe)
    return bones, only_bones(motion, bones), within


def reach(
    motion: Motion,
    limb: Limb,
    targets: Array,
    end_rotations: Array | None = None,
    bend_hint: Array | None = None,
) -> Motion:
    """Turns the limb's bones so that its ankle or wrist lies at `targets` (frames, 3).

    The end takes `end_rotations` (frames, 4), or keeps its orientation. Where the limb is nearly
    straight, it bends as it does elsewhere in the motion; if that tells nothing, the middle joint
    goes towards `bend_hint` (frames, 3), or else towards the toes. All are in world space.

    The limb stops short of a target out of reach. It is exact unless its own bones are scaled
    unevenly, or a knee that was bent backwards is only just asked to bend.
    """
    # Solved in the space of the limb's parent, so the object may be tilted and scaled in any way.
    # The bend is a rotation vector: the hinge's axis times the angle away from straight.
    bones, chain, limb = _alone(motion, limb)
    upper, lower, end = limb.upper, limb.lower, limb.end

    poses = forward(chain)
    to_parent = np.linalg.pinv(poses.axes[:, upper - 1])
    points = limb.points(poses)
    first, second, foot = np.einsum("fij,fbj->bfi", to_parent, np.diff(points, axis=1))
    goal = np.einsum("fij,fj->fi", to_parent, targets - points[:, 0])
    hint = None if bend_hint is None else (to_parent @ bend_hint[..., None])[..., 0]

    local = rotations.multiply(chain.skeleton.rest_rotations, chain.rotations)
    bend = rotations.to_rotvec(rotations.between(first, second))
    hinge = hinge_axes(bend, unit(first), local[:, upper], unit(foot), hint)
    new_bend = _rebend(bend, hinge, _angle_to_span(first, second, length(bend), goal))
    fold = rotations.multiply(rotations.from_rotvec(new_bend), rotations.from_rotvec(-bend))
    swing = rotations.multiply(
        rotations.between(first + second, goal + 1e-12 * (first + second)),
        rotations.between(first + rotations.rotate(fold, second), first + second),
    )

    for twist in range(upper, lower):
        fold = _conjugate(fold, local[:, twist])
    turned = chain.rotations.copy()
    for bone, turn in ((upper, swing), (lower, fold)):
        turn = _conjugate(turn, chain.skeleton.rest_rotations[bone])
        turned[:, bone] = rotations.multiply(turn, turned[:, bone])
    if end is not None:
        wanted = world_rotations(chain)[:, end] if end_rotations is None else end_rotations
        reached = world_rotations(replace(chain, rotations=turned))[:, end]
        rest_of_the_way = rotations.multiply(rotations.inverse(reached), wanted)
        turned[:, end] = rotations.multiply(turned[:, end], rest_of_the_way)

    result = motion.rotations.copy()
    result[:, bones] = rotations.nearest(turned, chain.rotations)
    return replace(motion, rotations=result)


def _conjugate(turn: Array, space: Array) -> Array:
    """The same turn, seen from a space that is rotated by `space`."""
    return rotations.multiply(rotations.inverse(space), rotations.multiply(turn, space))


def _angle_to_span(first: Array, second: Array, angle: Array, goal: Array) -> Array:
    """The law of cosines, as a change of the present angle, which is exact when straight."""
    gain = dot(goal, goal) - dot(first + second, first + second)
    product = np.maximum(4 * length(first) * length(second), 1e-30)
    half_sine = np.sqrt(np.clip(np.sin(angle / 2) ** 2 - gain / product, 0, 1))
    return np.minimum(2 * np.arcsin(half_sine), np.maximum(angle, DEEPEST_BEND))


def _rebend(bend: Array, hinge: Array, wanted: Array) -> Array:
    """A bend of the wanted angle: less of the present one, or more about the hinge."""
    angle, ahead = length(bend), dot(bend, hinge)
    extra = np.maximum(wanted**2 - angle**2, 0)
    # A knee that is bent backwards must pass through straight, and does so gradually.
    backwards = np.maximum(-ahead, 0)
    crossing = 2 * backwards * ease(extra / np.maximum(3 * backwards**2, 1e-30))
    further = np.sqrt(ahead**2 + extra) - np.abs(ahead) + crossing
    less = np.minimum(wanted / np.maximum(angle, 1e-30), 1)
    return bend * less[:, None] + hinge * further[:, None]


def _resized(legs: Array, spans: Array, up: Array) -> Array:
    """An upright leg gives way in height, where a millimetre does not show as slide."""
    drop = -legs @ up
    upright = ease(4 * drop / np.maximum(length(legs), 1e-30) - 2)
    wanted = np.sqrt(np.maximum(spans**2 - dot(legs, legs) + drop**2, 0))
    return unit(legs - (upright * (wanted - drop))[..., None] * up) * spans[..., None]


def _with_calm_knees(
    spans: Array, present: Array, bones: Array, freedom: Array | float, rate: float
) -> Array:
    """Near straight, a millimetre of reach is degrees of knee, so the knee's change is blurred."""
    squares, product = (bones**2).sum(axis=1), np.maximum(2 * bones.prod(axis=1), 1e-30)
    old, new = (np.arccos(np.clip((s**2 - squares) / product, -1, 1)) for s in (present, spans))
    change, rounded = (blur(angles, KNEE_SECONDS * rate) for angles in (new - old, old))
    # A capture's own corner at full stretch fits its own curve only, and goes as that changes.
    calm = np.maximum(old + change + (rounded - old) * ease(np.abs(change) / CLEAR_CHANGE), 0)
    straight = ease(2 - np.minimum(old, new) / NEARLY_STRAIGHT) * freedom
    return np.sqrt(np.maximum(squares + product * np.cos(new + straight * (calm - new)), 0))


def _softened(stretch: Array, slack: Array) -> Array:
    """A leg's stretch as asked up to a point, and from there never quite to straight."""
    free = SLACK_SHARE * slack
    rest = np.maximum(slack - free, 1e-30) / 2
    return np.where(stretch > free, free + rest * np.tanh((stretch - free) / rest), stretch)
