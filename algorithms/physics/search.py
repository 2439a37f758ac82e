"""The space-time search: the least change of all poses together that obeys the laws.

After Witkin and Kass (1988), with the poses as the only unknowns. Each Gauss-Newton step leaves a
convex problem, in which Newton's method finds the edges of the support that hold. Its matrix is
banded, since a frame's loads depend on three frames. The laws start soft and are tightened.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.ground_plane import only_bones
from ..body.joints import Joints
from ..ik.goals import Goal, Position
from ..ik.problem import Problem
from ..ik.search import DAMPING
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.points import Point
from ..numerics.arrays import Array, length
from ..numerics.banded import difference_band, solve_banded
from ..numerics.progress import Progress
from .dynamics import Body
from .laws import Laws

DISPLACEMENT = 150.0  # the cost of moving all joints by a size, as much again as the hips' shift
SMOOTHING = 0.07  # seconds, under which a change's acceleration costs more than its size
STEADY_ENDS = 1e8  # the cost of a change's speed there, or the body would start to fall at the end
FIRMNESS = (1e-3, 4e-3, 0.02, 0.1, 0.4, *[1.0] * 11)  # of the laws, step by step
NEWTON_STEPS = 4
LONGEST_STEP = 0.35  # radians or sizes
CALMING = 0.75  # of the later steps, in which a foot may go in and out of the floor
SETTLED = 3e-3
NUDGE = 1e-6  # for the finite differences


@dataclass(frozen=True, eq=False)
class Freedom:
    """A motion with what may change in it. A change is (frames, width), with one angle a hinge."""

    problem: Problem
    body: Body

    @classmethod
    def of(cls, motion: Motion, body: Body, goals: Sequence[Goal], joints: Joints) -> Freedom:
        # A goal that never holds, so that all bones with mass are part of the problem.
        massive = Position(body.particles, np.full(3, np.nan))
        return cls(Problem.of(motion, [*goals, massive], joints), body)

    @cached_property
    def basis(self) -> Array:
        """(width, the problem's width)."""
        axes = {hinge.bone: hinge.axis[None] for hinge in self.problem.joints.hinges}
        slots = np.eye(self.problem.width).reshape(-1, 3, self.problem.width)
        bones = [*self.problem.turning, -1]  # and the hips' shift
        return np.vstack([axes.get(b, np.eye(3)) @ s for b, s in zip(bones, slots, strict=True)])

    @cached_property
    def _bare(self) -> tuple[Problem, Point]:
        """Without fingers and faces: the problem, and its particles and joints."""
        problem, particles, bones = self.problem, self.body.particles, self.problem.bones
        carriers = np.array([bones.index(bone) for bone in (*particles.bones, *self.body.joints)])
        offsets = np.pad(particles.offsets, ((0, len(self.body.joints)), (0, 0)))
        bare = replace(
            problem,
            motion=only_bones(problem.motion, bones),
            joints=replace(problem.joints, hips=bones.index(problem.joints.hips)),
            bones=list(range(len(bones))),
            turning=[bones.index(bone) for bone in problem.turning],
        )
        return bare, Point(carriers, offsets, np.zeros(len(carriers)))

    def applied(self, motion: Motion, change: Array) -> Motion:
        """To any motion of the skeleton."""
        return replace(self.problem, motion=motion).applied(change @ self.basis)

    def points(self, change: Array) -> Array:
        """(frames, particles and joints, 3), in sizes."""
        bare, points = self._bare
        return points.places(forward(bare.applied(change @ self.basis))) / self.body.size

    def moves(self, change: Array, points: Array) -> Array:
        """The Jacobian (frames, particles and joints, 3, width) of the `points` at a change."""
        nudged = [self.points(change + nudge) for nudge in NUDGE * np.eye(len(self.basis))]
        return (np.stack(nudged, axis=-1) - points[..., None]) / NUDGE


def search(freedom: Freedom, laws: Laws, change: Array, free: slice, progress: Progress) -> Array:
    """The change, starting from this one. Outside the frames that are `free` it stays."""
    problem, basis, (count, width) = freedom.problem, freedom.basis, change.shape
    source, spread = freedom.points(0 * change), SMOOTHING * laws.rate
    roughness = np.zeros((3, count))
    for order, weight in enumerate((1, spread**2, spread**4)):
        roughness[: order + 1] += difference_band(np.full(count - order, weight), order)
    roughness[:2] += difference_band(STEADY_ENDS * np.isin(range(count - 1), (0, count - 2)), 1)
    stiffness = roughness[..., None, None] * (basis @ problem.stiffness @ basis.T)
    pull = DISPLACEMENT / source.shape[1]

    for done, firmness in enumerate(FIRMNESS):
        progress(done / len(FIRMNESS))
        points = freedom.points(change)
        moves = freedom.moves(change, points)
        rows = moves.reshape(count, -1, width)
        hessians, gradients, strains = problem.linearised(
            np.arange(count), change @ basis, firmness**0.25
        )
        np.einsum("fii->fi", hessians)[:] += DAMPING * np.repeat(length(strains), 3, axis=1)
        band = stiffness.copy()
        band[0] += basis @ hessians @ basis.T + pull * rows.swapaxes(1, 2) @ rows
        slope = _times(stiffness, change) + gradients @ basis.T
        slope += pull * ((points - source).reshape(count, 1, -1) @ rows)[:, 0]
        step = _step(band, slope, laws, *laws.linearised(points, moves), firmness, free)
        step *= CALMING ** max(done - FIRMNESS.index(1) - 1, 0)
        longest = np.abs(step).max()
        change = change + step / max(longest / LONGEST_STEP, 1)
        if firmness == 1 and longest < SETTLED:
            break
    return change


def _step(
    band: Array,
    slope: Array,
    laws: Laws,
    loads: Array,
    jacobian: Array,
    firmness: float,
    free: slice,
) -> Array:
    """The least of a quadratic, plus the laws' cost of loads that are linear in the step."""
    step, (count, width) = np.zeros_like(slope), slope.shape
    for _ in range(NEWTON_STEPS):
        blocks = jacobian.swapaxes(1, 2) @ laws.curved(loads, firmness, jacobian)
        blocks = blocks.reshape(count, 3, width, 3, width)[1:-1]
        pulls = laws.slopes(loads, firmness).reshape(count, 1, -1) @ jacobian
        whole, right = band.copy(), -slope
        for row in range(3):
            frames = slice(row, count - 2 + row)
            right[frames] -= pulls.reshape(count, 3, width)[1:-1, row]
            for offset in range(3 - row):
                whole[offset, frames] += blocks[:, row, :, row + offset]
        way = np.zeros_like(step)
        way[free] = solve_banded(whole[:, free], right[free])
        near = np.hstack([np.roll(way, shift, axis=0) for shift in (1, 0, -1)])
        added, bent = (jacobian @ near[..., None]).reshape(loads.shape), _times(band, way)

        # The cost is convex along the way, so its slope passes zero once.
        low, high, share = 0.0, 1.0, 1.0
        for _ in range(8):
            rise = np.vdot(laws.slopes(loads + share * added, firmness)[1:-1], added[1:-1])
            rise += np.vdot(slope + share * bent, way)
            low, high = (share, high) if rise < 1e-3 * np.vdot(right, way) else (low, share)
            if low == 1:
                break
            share = (low + high) / 2
        step, loads, slope = step + share * way, loads + share * added, slope + share * bent
        if share == 1:
            break
    return step


def _times(band: Array, values: Array) -> Array:
    """A symmetric matrix of blocks, as `solve_banded` takes it, times (rows, width)."""
    product = np.einsum("fij,fj->fi", band[0], values)
    for offset, blocks in enumerate(band[1:], 1):
        product[:-offset] += np.einsum("fij,fj->fi", blocks[:-offset], values[offset:])
        product[offset:] += np.einsum("fji,fj->fi", blocks[:-offset], values[:-offset])
    return product
