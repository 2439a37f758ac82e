"""A performer's proportions and the places of their markers, from the take itself.

Poses of some frames, the figure's measures and the markers' offsets are solved together, by
Gauss-Newton with the poses eliminated (the Schur complement, as in bundle adjustment). Where a
joint moves, its centre follows from the markers around it; where it does not, from their sites.
This is the first stage of MoSh (Loper, Mahmood and Black, 2014), on a skeleton and not a surface.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, length
from . import figure, posing
from .jitter import MEDIAN_MISS
from .posing import Model, Targets
from .searching import rescue
from .sites import Site, arrays, shares

# Skin slides in the same way whenever a pose recurs, so many frames count only as so many looks.
LOOKS = 16
ASYMMETRY = 0.7  # of a landmark's spread, by which its left and right marker differ
FINEST = 0.008  # metres of deviation at least: skin slides by more than the residuals show
UNFIT = (3.0, 30.0)  # a frame counts less from a cost of this many times the usual, plus this
STILL = 5e-4  # metres; when no offset changes by more in a round, the fit is done


@dataclass(frozen=True, eq=False)
class Calibration:
    model: Model
    poses: Array  # of the frames that it was made from
    targets: Targets  # in those frames, with the deviation that the fit shows
    strain: float  # how unlikely the measures and offsets are, in squared deviations

    def cost(self, deviation: float) -> float:
        """For comparing fits to the same points."""
        targets = replace(self.targets, deviation=deviation)
        each = posing.costs(self.poses, self.model.stance(self.poses), targets)
        return float(LOOKS * each.mean() + self.strain)


class _Shape:
    """The unknowns that all frames share: the measures, then each marker's shift from its site."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self.bones, places, spreads = arrays(sites)
        self.offsets = places - figure.HEADS[self.bones]
        along = shares(self.bones, places) * (self.bones > 0)
        self.stretches = along[:, None, None] * figure.TAIL_CHANGES[self.bones]
        self.precision = np.diag(np.append(np.ones(figure.MEASURES), spreads**-2.0))
        for one, site in enumerate(sites):
            if site.is_landmark and site.place[0] > 0 and site.mirrored() in sites:
                pair = np.zeros((3, len(sites), 3))
                pair[:, one], pair[:, sites.index(site.mirrored())] = (
                    np.eye(3),
                    -np.diag(figure.MIRROR),
                )
                rows = pair.reshape(3, -1) / (ASYMMETRY * spreads[one, :, None])
                self.precision[figure.MEASURES :, figure.MEASURES :] += rows.T @ rows

    def model(self, values: Array) -> Model:
        measures, shifts = values[: figure.MEASURES], values[figure.MEASURES :].reshape(-1, 3)
        return Model(measures, self.bones, self.offsets + self.stretches @ measures + shifts)

    def step(
        self, values: Array, poses: Array, targets: Targets, looks: float
    ) -> tuple[Array, Array]:
        model, frames, count = self.model(values), len(poses), figure.MEASURES
        stance = model.stance(poses)
        system = posing.linearised(model, poses, stance, targets, 3.0)
        # A frame that no pose fits, as with wrong labels, must not bend the body towards it.
        cost = posing.costs(poses, stance, targets)
        system = system.scaled(np.minimum((UNFIT[0] * np.median(cost) + UNFIT[1]) / (cost + 1), 1))
        axes = stance.axes[:, self.bones] * system.weights[..., None, None]
        joints = stance.axes[:, list(figure.PARENTS)] @ figure.OFFSET_CHANGES
        by_measures = figure.BELOW[self.bones].astype(float) @ joints.reshape(frames, -1, 3 * count)
        by_measures = by_measures.reshape(frames, -1, 3, count) * system.weights[..., None, None]
        by_measures += axes @ self.stretches

        def projected(columns: Array) -> Array:
            """The shape's Jacobian, transposed, times `columns` (frames, markers * 3, any)."""
            shifts = axes.swapaxes(2, 3) @ columns.reshape(frames, len(self.bones), 3, -1)
            measures = by_measures.reshape(frames, -1, count).swapaxes(1, 2) @ columns
            return np.hstack([measures, shifts.reshape(columns.shape)])

        own = np.diag(np.append(np.zeros(count), np.repeat((system.weights**2).sum(axis=0), 3)))
        own[:, :count] = projected(by_measures.reshape(frames, -1, count)).sum(axis=0)
        own[:count] = own[:, :count].T
        mixed = projected(system.jacobian)
        eased = mixed @ np.linalg.inv(system.hessian)
        own -= np.tensordot(eased, mixed, ([0, 2], [0, 2]))
        gradient = projected(system.misses[..., None]) - eased @ system.gradient[..., None]
        share = min(looks / frames, 1)
        change = -np.linalg.solve(
            share * own + self.precision,
            share * gradient.sum(axis=0)[:, 0] + self.precision @ values,
        )
        return values + change, posing.stepped(model, poses, -change @ eased)


def average_model(sites: Sequence[Site]) -> Model:
    bones, places, _ = arrays(sites)
    return Model(np.zeros(figure.MEASURES), bones, places - figure.HEADS[bones])


def calibrated(
    sites: Sequence[Site], poses: Array, targets: Targets, rounds: int, looks: float = LOOKS
) -> Calibration:
    """`poses` are a first guess. With fewer `looks`, the figure stays nearer the average."""
    shape = _Shape(sites)
    values = np.zeros(len(shape.precision))
    model = shape.model(values)
    for done in range(rounds):
        values, poses = shape.step(values, poses, targets, looks)
        before, model = model, shape.model(values)
        poses, cost = posing.refined(model, poses, targets, 2)
        if done % 3 == 1:
            rescue(model, poses, cost, targets)
        misses = length(model.stance(poses).markers - targets.places)[targets.trust > 0]
        # The poses take up a part of the error, and the more so the fewer the markers are.
        left = max(1 - len(model.free) / model.offsets.size, 0.2)
        shown = np.median(misses) / MEDIAN_MISS / np.sqrt(left)
        targets = replace(targets, deviation=float(max(shown, FINEST, targets.deviation / 2)))
        if np.abs(model.offsets - before.offsets).max() < STILL:
            break
    return Calibration(model, poses, targets, float(values @ shape.precision @ values))
