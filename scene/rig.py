"""`Rig`: all that is needed to turn Blender's channel values into a `Motion`, and back."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from bpy.utils import escape_identifier

from ..algorithms.motion import eulers, rotations
from ..algorithms.motion.model import OBJECT, Motion, Skeleton
from ..algorithms.numerics.arrays import Array

Channel = tuple[int, str]  # a bone, and one of KINDS
Curves = Mapping[Channel, Array]  # each (frames, 3 or 4), as Blender stores them
KINDS = ("rotation", "translation", "scale")  # in the order of `Motion.arrays`
ROTATION_PROPERTIES = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}

Values = tuple[float, ...]


@dataclass(frozen=True)
class BoneSetup:
    """A bone's settings, and the values that its channels have where they have no curves."""

    mode: str = "QUATERNION"
    rotation: Values = (1.0, 0.0, 0.0, 0.0)
    translation: Values = (0.0, 0.0, 0.0)
    scale: Values = (1.0, 1.0, 1.0)
    connected: bool = False  # Blender ignores the location of a connected bone
    local_location: bool = True
    inherits_rotation: bool = True
    inherits_scale: bool = True


def property_name(mode: str, kind: str) -> str:
    if kind == "rotation":
        return ROTATION_PROPERTIES.get(mode, "rotation_euler")
    return "location" if kind == "translation" else "scale"


def data_path(bone: str, mode: str, kind: str) -> str:
    owner = f'pose.bones["{escape_identifier(bone)}"].' if bone else ""
    return owner + property_name(mode, kind)


def to_quats(values: Array, mode: str) -> Array:
    if mode == "QUATERNION":
        return rotations.normalize(values)
    if mode == "AXIS_ANGLE":
        return eulers.axis_angles_to_quats(values)
    return eulers.to_quats(values, mode)


def from_quats(quats: Array, mode: str, near: Array) -> Array:
    """Continuous curves that start close to the values `near`."""
    if mode == "QUATERNION":
        return rotations.continuous(np.vstack([near, quats]))[1:]
    if mode == "AXIS_ANGLE":
        values = eulers.axis_angles_from_quats(rotations.continuous(quats))
        values *= -1 if values[0, 1:] @ near[1:] < 0 else 1
        values[:, 0] += eulers.TURN * np.round((near[0] - values[0, 0]) / eulers.TURN)
        return values
    return eulers.from_quats(quats, mode, near)


@dataclass(frozen=True, eq=False)
class Rig:
    """Plain data, so it can be stamped on an action and used in a job."""

    skeleton: Skeleton
    bones: tuple[BoneSetup, ...]  # OBJECT's first
    delta: BoneSetup  # the object's delta transform, with a quaternion

    @property
    def keyed(self) -> Rig:
        """The rig whose channels an action holds."""
        return self

    def body_bone(self, name: str) -> str:
        """The bone of the skeleton for which one of the armature's stands."""
        return name

    def channels(self) -> Iterator[Channel]:
        return ((bone, kind) for bone in range(len(self.bones)) for kind in KINDS)

    def path(self, channel: Channel) -> str:
        bone, kind = channel
        return data_path(self.skeleton.names[bone], self.bones[bone].mode, kind)

    def resting(self, channel: Channel) -> Array:
        return np.array(getattr(self.bones[channel[0]], channel[1]))

    def to_motion(self, curves: Curves, rate: float = 1.0, start: float = 0.0) -> Motion:
        count = max(map(len, curves.values()), default=1)
        # Bone by bone in memory, as curves are. Zeros that are never written take none.
        scaled = count if any(kind == "scale" for _, kind in curves) else 1
        shapes = (count, 4), (count, 3), (scaled, 3)
        quats, translations, scales = (np.zeros((len(self.bones), *each)) for each in shapes)
        for bone, setup in enumerate(self.bones):
            turn, shift, scales[bone] = (
                curves.get((bone, kind), self.resting((bone, kind))[None]) for kind in KINDS
            )
            quats[bone] = to_quats(np.where(np.isfinite(turn), turn, np.nan), setup.mode)
            if shift.any() and not setup.connected:
                rest = rotations.to_matrix(self.skeleton.rest_rotations[bone])
                translations[bone] = shift if setup.local_location else shift @ rest
        quats[OBJECT] = rotations.multiply(np.array(self.delta.rotation), quats[OBJECT])
        translations[OBJECT] += self.delta.translation
        scales[OBJECT] *= self.delta.scale

        arrays = (values.swapaxes(0, 1) for values in (quats, translations, scales))
        motion = Motion(self.skeleton, rate, start, *arrays)
        for bone, setup in enumerate(self.bones):
            if not setup.inherits_rotation:
                undo = rotations.inverse(self._inherited_turn(motion, bone))
                quats[bone] = rotations.multiply(undo, quats[bone])
            if not setup.inherits_scale:
                scales[bone] /= self._inherited_scale(motion, bone)
        return replace(motion, scales=np.broadcast_to(motion.scales, motion.translations.shape))

    def to_values(self, motion: Motion, channel: Channel, near: Array | None = None) -> Array:
        """One channel's curves, the reverse of `to_motion`. Rotations start close to `near`."""
        bone, kind = channel
        setup = self.bones[bone]
        values = motion.arrays()[KINDS.index(kind)][:, bone]
        if kind == "rotation":
            if bone == OBJECT:
                values = rotations.multiply(
                    rotations.inverse(np.array(self.delta.rotation)), values
                )
            if not setup.inherits_rotation:
                values = rotations.multiply(self._inherited_turn(motion, bone), values)
            return from_quats(values, setup.mode, self.resting(channel) if near is None else near)
        if kind == "scale":
            if bone == OBJECT:
                return values / self.delta.scale
            return values if setup.inherits_scale else values * self._inherited_scale(motion, bone)
        if bone == OBJECT:
            return values - self.delta.translation
        if setup.local_location:
            return values
        return values @ rotations.to_matrix(self.skeleton.rest_rotations[bone]).T

    def _inherited_turn(self, motion: Motion, bone: int) -> Array:
        """How far the parents have turned a bone from its rest, in its own rest space."""
        rest = posed = rotations.IDENTITY
        for above in self.skeleton.chain(bone)[1:]:
            rest = rotations.multiply(rest, self.skeleton.rest_rotations[above])
            posed = rotations.multiply(posed, self.skeleton.rest_rotations[above])
            if above != bone:
                posed = rotations.multiply(posed, motion.rotations[:, above])
        return rotations.multiply(rotations.inverse(rest), posed)

    def _inherited_scale(self, motion: Motion, bone: int) -> Array:
        """Exact where the parents are scaled evenly."""
        volume = motion.scales[:, self.skeleton.chain(bone)[1:-1]].prod(axis=(1, 2))
        return np.where(volume == 0, 1, np.cbrt(volume))[:, None]
