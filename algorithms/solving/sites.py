"""Where on the figure a point is expected, and how surely."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Array, dot
from . import figure

EXACT = 1e-5  # metres of spread, for a joint's centre
ANYWHERE = 0.06  # metres; from this spread on, a site names a bone and no landmark


@dataclass(frozen=True)
class Site:
    bone: int  # of the figure
    place: tuple[float, ...]  # in the figure's T-pose
    spread: tuple[float, ...]  # the deviation from it along X, Y and Z, in metres

    @classmethod
    def at(cls, bone: str, place: Sequence[float], spread: float | Sequence[float]) -> "Site":
        """On the left, if the bone has a side."""
        index = figure.KINDS.index(bone)
        return cls(index, tuple(place), tuple(np.broadcast_to(spread, 3).tolist()))

    @classmethod
    def joint(cls, bone: str, spread: float = EXACT) -> "Site":
        return cls.at(bone, figure.HEADS[figure.KINDS.index(bone)].tolist(), spread)

    @classmethod
    def on(cls, bone: int, share: float = 0.5, play: float = 0.35) -> "Site":
        """Anywhere around the bone, at a share of its length, give or take `play` of that."""
        along = figure.TAILS[bone] - figure.HEADS[bone]
        spread = np.maximum(play * np.abs(along), max(figure.GIRTHS[bone], ANYWHERE))
        place = figure.HEADS[bone] + share * along
        return cls(bone, tuple(place.tolist()), tuple(spread.tolist()))

    def mirrored(self) -> "Site":
        x, y, z = self.place
        return replace(self, bone=int(figure.OPPOSITE[self.bone]), place=(-x, y, z))

    @property
    def is_landmark(self) -> bool:
        return max(self.spread) < ANYWHERE


def arrays(sites: Sequence[Site]) -> tuple[Array, Array, Array]:
    """Their bones, places and spreads."""
    bones = np.array([site.bone for site in sites], int)
    return bones, np.array([s.place for s in sites]), np.array([s.spread for s in sites])


def shares(bones: Array, places: Array) -> Array:
    """How far along their bones places in the T-pose are, from 0 to 1."""
    along = (figure.TAILS - figure.HEADS)[bones]
    return np.clip(dot(places - figure.HEADS[bones], along) / dot(along, along), 0, 1)
