"""The options of the search and of the splice, which the panel and the operators share."""

from typing import Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, PropertyGroup

from ...algorithms.learned import actions
from ...algorithms.retrieval.regions import Region
from ...workflows.steps import splice
from ..options import RELATIVE_PATH, Options, as_property, properties, with_options

SPLICE = ("fit", "ease", "tuning", "auto_tuning")


def part_option(default: Region) -> Any:
    return as_property(splice.OPTIONS["part"], default=default.name)


def search_options(once: bool = False) -> Options:
    return {
        "part": part_option(Region.WHOLE_BODY),
        "text": StringProperty(
            name="Word",
            description="Look for an action, such as kick, in place of frames of this take",
            options={"SKIP_SAVE"} if once else set(),
            search=lambda owner, context, typed: actions.NAMES,
        ),
        "mirrored": BoolProperty(
            name="Mirrored Too",
            description="Also find it with left and right swapped",
            options=set(),
        ),
        "folder": StringProperty(
            name="Folder",
            description="Also search the captures in this folder. Its index is kept inside it",
            subtype="DIR_PATH",
            options=RELATIVE_PATH,
        ),
        "count": IntProperty(
            name="Hits", description="The most to list", default=20, min=1, max=200, options=set()
        ),
    }


@with_options(search_options(), properties(splice.OPTIONS, *SPLICE))
class LibrarySettings(PropertyGroup):
    query: EnumProperty(
        name="Query",
        description="What to look for",
        items=[
            ("RANGE", "Range", "The preview range, or else two seconds from this frame"),
            ("SEGMENT", "Segment", "The behaviour that is chosen under Segment"),
            ("WORD", "Word", "An action by its name, such as kick"),
        ],
        options=set(),
    )
    source: PointerProperty(
        name="Source", description="The action that the part comes from", type=Action
    )
    splice_part: part_option(Region.UPPER_BODY)
