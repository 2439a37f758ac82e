"""Locomotion from examples."""

from bpy.props import PointerProperty

from ..feature import Feature
from ..sequence_list import OVERRIDABLE
from . import examples
from .drive import Drive, DriveWish
from .paths import FollowPath, LocomotionSettings

FEATURE = Feature(
    classes=(*examples.CLASSES, LocomotionSettings, DriveWish, FollowPath, Drive),
    settings={"locomotion": PointerProperty(type=LocomotionSettings)},
    armature={"examples": PointerProperty(type=examples.ExampleList, override=OVERRIDABLE)},
)
