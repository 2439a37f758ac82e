"""Retargeting."""

from typing import Any

from bpy.props import PointerProperty
from bpy.types import Object

from ...workflows.steps import STEPS
from ..feature import Feature
from ..options import properties
from ..sequence_list import OVERRIDABLE
from . import bone_map, preview
from .retarget import PoseHands, Retarget, RetargetSettings


def _is_other_armature(own: Any, other: Any) -> bool:
    return other.type == "ARMATURE" and other != own.id_data


FEATURE = Feature(
    classes=(
        bone_map.MappedBone,
        bone_map.StoredMap,
        RetargetSettings,
        Retarget,
        PoseHands,
        *bone_map.CLASSES,
    ),
    settings={
        "retarget": PointerProperty(type=RetargetSettings),
        **properties(STEPS["pose_hands"].keyed_options()),
    },
    armature={
        "bone_map": PointerProperty(type=bone_map.StoredMap, override=OVERRIDABLE),
        "character": PointerProperty(
            name="Character",
            description="The one that gets this performer's take. Without one, it stays as it is",
            type=Object,
            poll=_is_other_armature,
            override=OVERRIDABLE,
        ),
    },
    stop=preview.cancel,
)
