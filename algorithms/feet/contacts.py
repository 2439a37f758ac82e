"""When each heel and toe is planted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.anatomy import Anatomy
from ..body.ground_plane import pieces
from ..body.roles import POINTS
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..numerics.arrays import Array, runs
from . import detection

ROUNDING = 1e-3  # samples by which a stored time may miss its sample

Spans = tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class Contacts:
    """For each of `POINTS`, ordered half-open ranges in seconds from the first sample."""

    spans: tuple[Spans, ...]

    @classmethod
    def from_mask(cls, mask: Array, rate: float) -> Contacts:
        return cls(tuple(tuple(map(tuple, (runs(point) / rate).tolist())) for point in mask.T))

    def mask(self, motion: Motion) -> Array:
        """(frames, 4) bool. A range that ends on the last sample includes it."""
        mask = np.zeros((len(motion), len(POINTS)), bool)
        for point, spans in enumerate(self.spans):
            edges = np.ceil(np.reshape(spans, (-1, 2)) * motion.rate - ROUNDING)
            for first, stop in np.clip(edges, 0, len(motion)).astype(int):
                mask[first : stop + (first < stop == len(motion) - 1), point] = True
        return mask

    def stances(self, motion: Motion) -> Array:
        """(frames, 2) bool: whether each foot's heel or toe is planted."""
        mask = self.mask(motion)
        return mask[:, ::2] | mask[:, 1::2]

    def marked(self, point: int, start: float, end: float, planted: bool) -> Contacts:
        """With one point planted, or free, from `start` to `end`."""
        if end <= start:
            return self
        spans = self.spans[point]
        if planted:
            touched = [(start, end), *((a, b) for a, b in spans if a <= end and b >= start)]
            start, end = min(a for a, _ in touched), max(b for _, b in touched)
        middle = ((float(start), float(end)),) if planted else ()
        changed = (*_within(spans, -np.inf, start), *middle, *_within(spans, end, np.inf))
        return Contacts((*self.spans[:point], changed, *self.spans[point + 1 :]))

    def cut(self, start: float, end: float) -> Contacts:
        """Those from `start` to `end`, with times that start again at 0."""
        return Contacts(
            tuple(
                tuple((float(a - start), float(b - start)) for a, b in _within(spans, start, end))
                for spans in self.spans
            )
        )


def _within(spans: Spans, start: float, end: float) -> Spans:
    clipped = ((float(max(a, start)), float(min(b, end))) for a, b in spans)
    return tuple((a, b) for a, b in clipped if a < b)


def require_feet(anatomy: Anatomy) -> None:
    if len(anatomy.legs) != 2:
        raise UserError("No two legs were found on this rig: choose their bones under Bone Roles")


def foot_points(poses: Poses, anatomy: Anatomy) -> Array:
    """(frames, 4, 3), as in `POINTS`. The ankle stands for the heel, and the ball for the toe."""
    return np.concatenate([leg.points(poses)[:, 2:] for leg in anatomy.legs], axis=1)


def find_contacts(motion: Motion, anatomy: Anatomy, poses: Poses | None = None) -> Contacts:
    """A point is planted while it rests on the ground, at whatever height that is."""
    require_feet(anatomy)
    poses = poses or forward(motion, [anatomy.hips, *(leg.tip for leg in anatomy.legs)])
    points = foot_points(poses, anatomy) / anatomy.size
    hips = poses.heads[:, anatomy.hips] / anatomy.size
    masks = [
        detection.planted(points[first:stop], hips[first:stop], anatomy.up, motion.rate)
        for first, stop in pieces(motion, anatomy)
    ]
    return Contacts.from_mask(np.concatenate(masks), motion.rate)
