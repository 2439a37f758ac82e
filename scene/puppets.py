"""An armature as something to be posed: the skeleton to solve on, and the keys that play it."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object

from ..algorithms.body import ground_plane, ik_bones
from ..algorithms.motion.model import OBJECT, Motion
from ..algorithms.numerics.arrays import Array
from . import controls, takes
from .rig import Channel, Rig

if TYPE_CHECKING:  # retargeting is imported on first use
    from ..algorithms.retargeting.body import Body

STILL = 1e-6  # of a rotation or a scale, or of the rig's extent


@dataclass(frozen=True, eq=False)
class Puppet:
    """Plain data, which may be used in a job."""

    rig: Rig
    animated: frozenset[Channel]  # by its action and strips

    @classmethod
    def read(cls, armature: Object) -> Puppet:
        """It stays on its parent, wherever that goes."""
        rig = controls.as_shown(armature, takes.keyed_rig(armature), follow_parent=False)
        return cls(rig, frozenset(takes.played_channels(armature, rig)))

    def rest(self) -> Motion:
        """One frame: the rest pose, with the object where it is."""
        return self._placed(Motion.at_rest(self.rig.skeleton))

    def _placed(self, motion: Motion) -> Motion:
        motion = motion.map(np.array)
        for values, now in zip(motion.arrays(), self.rig.to_motion({}).arrays(), strict=True):
            values[:, OBJECT] = now[:, OBJECT]
        return motion

    def curves(self, motion: Motion, body: Body, mapped: Collection[str]) -> dict[Channel, Array]:
        """What to key, so that neither the present pose nor a strip beneath shows through.

        A pose made by hand stays on bones that carry nothing mapped, such as a fist.
        """
        names, whole = motion.skeleton.names, self.rig.skeleton
        marked, own = ik_bones.markers(body.anatomy).items(), body.skeleton.names
        ends = {names.index(own[bone]): names.index(own[end]) for bone, end in marked}
        motion = ik_bones.following(motion, ends)
        driven = {
            b for bone in (*map(names.index, mapped), *ends) for b in motion.skeleton.chain(bone)
        }
        hips = motion.skeleton.chain(names.index(body.skeleton.names[body.anatomy.hips]))
        if body.skeleton.parents != whole.parents:  # loose bones need keys to come along
            driven |= {b for b in range(1, len(whole)) if whole.parents[b] in hips[:-1]}
        motion = self._with_free_travel(motion, hips[-1])
        channels = [channel for channel in self.rig.channels() if channel[0] in driven]
        curves = {channel: self.rig.to_values(motion, channel) for channel in channels}
        rest, keyed = self._placed(Motion.at_rest(whole)), {}
        extent = np.abs(whole.rest_offsets).max()
        for channel in self.rig.channels():
            bone, kind = channel
            values = curves[channel] if channel in curves else self.rig.to_values(rest, channel)
            least = STILL * (10 * extent if kind == "translation" else 1)
            is_posed = bone in driven and np.abs(values - self.rig.resting(channel)).max() > least
            is_asked = channel in curves and kind == "rotation" and bone != OBJECT
            if is_posed or is_asked or channel in self.animated:
                values = values if np.ptp(values, axis=0).max() > least else values[:1]
                keyed[channel] = np.broadcast_to(values, (len(motion), values.shape[1]))
        return keyed

    def _with_free_travel(self, motion: Motion, hips: int) -> Motion:
        """Blender ignores the location of connected hips, so a bone above must carry them."""
        carrier = max(b for b in motion.skeleton.chain(hips) if not self.rig.bones[b].connected)
        if carrier == hips:
            return motion
        still = replace(motion, translations=motion.translations.copy())
        still.translations[:, hips] = 0
        way = (
            ground_plane.chain_poses(motion, hips).heads
            - ground_plane.chain_poses(still, hips).heads
        )
        return ground_plane.posed(
            still, carrier, ground_plane.chain_poses(still, carrier).heads[:, -1] + way[:, -1]
        )
