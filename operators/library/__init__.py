"""Searching a library of motion, and splicing body parts."""

from bpy.props import PointerProperty

from ..feature import Feature
from . import hits, tools
from .settings import LibrarySettings

FEATURE = Feature(
    classes=(hits.HitRow, LibrarySettings, *tools.CLASSES),
    settings={"library": PointerProperty(type=LibrarySettings)},
    session=hits.SESSION,
)
