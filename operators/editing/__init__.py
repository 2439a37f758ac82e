"""Editing a take's timing and style."""

from bpy.props import PointerProperty

from ..feature import Feature
from . import blending, tools, verb_list, verbs
from .settings import BlendRow, EditSettings
from .verb_list import Adverb, Example, StoredVerb

FEATURE = Feature(
    classes=(
        *(BlendRow, Adverb, Example, StoredVerb, EditSettings),
        *(*tools.CLASSES, *blending.CLASSES, *verbs.CLASSES),
    ),
    settings={"edit": PointerProperty(type=EditSettings)},
    start=verb_list.start,
    stop=verb_list.stop,
)
