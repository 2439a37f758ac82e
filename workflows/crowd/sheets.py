"""The atlas as the actions that a crowd shares: one for level ground, and what each slope adds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...algorithms.body import ground_plane
from ...algorithms.crowd.atlas import Atlas
from ...algorithms.crowd.cues import RUNG
from ...algorithms.crowd.walking import needed
from ...algorithms.motion.model import OBJECT, Motion
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress
from ...scene import extras, writing
from ...scene.controls import ShownRig
from ...scene.playback import Address
from ...scene.rig import Channel, Rig
from ...scene.slots import Slot

# Of a quaternion's parts, or of the longest bone: for the bones that place the feet, and the rest.
BEARING, LOOSE = 5e-5, 2e-3
ADDED = 5e-4  # the same for what a slope adds

Rung = tuple[complex, int]
Sheet = dict[Channel, Array]


@dataclass(frozen=True, eq=False)
class Sheets:
    rig: Rig
    axes: Array  # the object's, in the world
    level: Sheet
    slopes: dict[Rung, Sheet]  # of the moves alone, and only the channels that differ
    seams: Array
    loose: frozenset[str]  # the data paths on which no foot depends

    @classmethod
    def of(cls, atlas: Atlas, rig: Rig, rungs: Sequence[Rung], progress: Progress) -> "Sheets":
        if isinstance(rig, ShownRig):  # copies have no parent
            rig = replace(rig, rides=False) if rig.mechanism else rig.whole
        progress(0)
        whole = atlas.whole()
        level, slopes = _sheet(rig, whole), {}
        for number, (side, rung) in enumerate(rungs, 1):
            progress(number / (len(rungs) + 1))
            sheet = _sheet(rig, atlas.moves(side * RUNG * (rung + 1)))
            slopes[side, rung] = {
                channel: values
                for channel, values in sheet.items()
                if channel in level and not np.allclose(values, level[channel][: len(values)])
            }
        ends = (leg.end or leg.lower for leg in atlas.coding.anatomy.legs)
        bearing = {bone for end in ends for bone in rig.skeleton.chain(end)}
        loose = (rig.path(c) for c in level if c[0] not in bearing and rig is rig.keyed)
        axes = ground_plane.chain_poses(whole.cut(0, 1), OBJECT).axes[0, 0]
        return cls(rig, axes, level, slopes, np.r_[atlas.seams, atlas.idle], frozenset(loose))

    def write(self, copy: Object) -> tuple[Slot, dict[Rung, Slot], tuple[str, ...]]:
        """Also gives any warnings. A control rig is tried out on the `copy`."""
        level, warnings = extras.as_keyed(copy, self.rig, self.level)
        tolerances = {address: LOOSE if address[0] in self.loose else BEARING for address in level}
        steps = extras.add_action("Crowd Steps", copy, self._thinned(level, tolerances))
        count = self.seams[-3] + 1
        moves = {channel: values[:count] for channel, values in self.level.items()}
        keyed = {
            rung: extras.as_keyed(copy, self.rig, moves | s)[0] for rung, s in self.slopes.items()
        }
        slopes = {}
        for (side, rung), values in keyed.items():
            below = keyed.get((side, rung - 1), level)
            added = {a: values[a] - below[a][:count] for a in values.keys() & below.keys()}
            added = {a: added[a] for a in sorted(added) if np.abs(added[a]).max() > BEARING}
            curves = self._thinned(added, dict.fromkeys(added, ADDED))
            slopes[side, rung] = extras.add_action("Crowd Slope", copy, curves)
        return steps, slopes, warnings

    def _thinned(
        self, curves: dict[Address, Array], tolerances: dict[Address, float]
    ) -> dict[Address, tuple[Array, Array]]:
        reach, kept = np.abs(self.rig.skeleton.rest_offsets).max(), {}
        for address, values in curves.items():
            tolerance = tolerances[address] * (reach if address[0].endswith("location") else 1)
            keys = needed(values[:, None], tolerance)[:, 0]
            keys[self.seams[self.seams < len(keys)]] |= np.ptp(values) > tolerance
            kept[address] = np.flatnonzero(keys), values[keys]
        return kept


def _sheet(rig: Rig, motion: Motion) -> Sheet:
    turning = {(bone, "rotation") for bone in range(1, len(rig.bones))}
    curves = writing.all_curves(rig, motion, turning)
    return {c: values.astype(np.float32) for c, values in curves.items() if c[0] != OBJECT}
