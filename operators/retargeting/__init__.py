"""Retargeting."""

from bpy.props import PointerProperty

from ...workflows.steps import STEPS
from ..feature import Feature
from ..options import properties
from ..sequence_list import OVERRIDABLE
from . import bone_map, preview
from .retarget import PoseHands, Retarget, RetargetSettings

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
    armature={"bone_map": PointerProperty(type=bone_map.StoredMap, override=OVERRIDABLE)},
    stop=preview.cancel,
)
