"""What a computation may need to know of the armature and its scene, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
from bpy.types import Object

from .controls import overruled
from .rig import Rig
from .timing import scene_fps
from .units import length_text


@dataclass(frozen=True)
class Situation:
    armature: str
    moved: frozenset[str]  # bones that a constraint or a driver moves; the object's name is empty
    limited: frozenset[str]  # and with those that a constraint only limits
    gravity: float
    fps: float
    unit: float  # metres

    @classmethod
    def of(cls, armature: Object, rig: Rig) -> "Situation":
        scene, names = bpy.context.scene, rig.skeleton.names
        moved, limited = (frozenset(overruled(armature, rig, names, too)) for too in (False, True))
        unit = scene.unit_settings.scale_length
        return cls(armature.name, moved, limited, scene.gravity.length, scene_fps(), unit)

    def held(self, bones: Iterable[str], limits_too: bool = True) -> list[str]:
        held = self.limited if limits_too else self.moved
        return [name or self.armature for name in bones if name in held]

    def length(self, distance: float) -> str:
        return length_text(distance, self.unit)
