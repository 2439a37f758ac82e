"""Retargeting."""

from bpy.props import PointerProperty

from ..feature import Feature
from ..sequence_list import OVERRIDABLE
from . import bone_map
from .retarget import Retarget, RetargetSettings

FEATURE = Feature(
    classes=(
        bone_map.MappedBone,
        bone_map.StoredMap,
        RetargetSettings,
        Retarget,
        *bone_map.CLASSES,
    ),
    settings={"retarget": PointerProperty(type=RetargetSettings)},
    armature={"bone_map": PointerProperty(type=bone_map.StoredMap, override=OVERRIDABLE)},
)
