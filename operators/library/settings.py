"""The options of the search and of the splice, which the panel and the operators share."""

from typing import Any

from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, PropertyGroup

from ...algorithms.retrieval import splice
from ...algorithms.retrieval.regions import Region
from ...algorithms.retrieval.rhythm import Fit
from ..options import RELATIVE_PATH, Options, with_options

FITS = {
    Fit.AUTO: "In step if both have a rhythm; else scaled if about as long; else cut or repeated",
    Fit.SCALE: "Make it faster or slower, to fill the range once",
    Fit.REPEAT: "Keep its speed, and repeat it as often as needed",
}


def part_option(default: Region) -> Any:
    items = [(each.name, each.label.title(), f"Only the {each.label} counts") for each in Region]
    return EnumProperty(
        name="Part",
        description="The part of the body",
        items=items,
        default=default.name,
        options=set(),
    )


def search_options() -> Options:
    return {
        "part": part_option(Region.WHOLE_BODY),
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


def splice_options() -> Options:
    return {
        "fit": EnumProperty(
            name="Fit",
            description="How the source fills the range",
            items=[(fit.name, fit.value, text) for fit, text in FITS.items()],
            options=set(),
        ),
        "ease": FloatProperty(
            name="Ease",
            description="The time in which the part comes in, and goes out",
            default=splice.Settings.ease,
            min=0,
            soft_max=2,
            subtype="TIME_ABSOLUTE",
            unit="TIME_ABSOLUTE",
            options=set(),
        ),
        "tuning": FloatProperty(
            name="Tuning",
            description="Shift the mean and the spread of the shoulders' turns towards the take's "
            "own: in the frames that were searched for, or else in those that are replaced",
            min=0,
            max=1,
            subtype="FACTOR",
            options=set(),
        ),
    }


@with_options(search_options(), splice_options())
class LibrarySettings(PropertyGroup):
    query: EnumProperty(
        name="Query",
        description="The stretch of the take to look for",
        items=[
            ("RANGE", "Range", "The preview range, or else two seconds from this frame"),
            ("SEGMENT", "Segment", "The behaviour that is chosen under Segment"),
        ],
        options=set(),
    )
    source: PointerProperty(
        name="Source", description="The action that the part comes from", type=Action
    )
    splice_part: part_option(Region.UPPER_BODY)
