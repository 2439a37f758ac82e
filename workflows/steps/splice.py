"""Splice: a part of the body from another clip."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retrieval import splice as splicing
from ...algorithms.retrieval.regions import LOWER, Region, bones_of, require
from ...algorithms.retrieval.settings import Fit
from ...algorithms.retrieval.settings import Settings as SpliceSettings
from ..library import searching, sources
from ..options import SECONDS, Option, frame_range
from .step import Given, Made, Settings, Step

if TYPE_CHECKING:
    from ...scene.takes import Take

FITS = {
    Fit.AUTO: "In step if both have a rhythm; else scaled if about as long; else cut or repeated",
    Fit.SCALE: "Make it faster or slower, to fill the range once",
    Fit.REPEAT: "Keep its speed, and repeat it as often as needed",
}
REGIONS = {each.name: (each.label.title(), f"Only the {each.label} counts") for each in Region}
OPTIONS = {
    "source": Option("Source", "The action that the part comes from", "", names="actions"),
    "part": Option("Part", "The part of the body", Region.UPPER_BODY.name, choices=REGIONS),
    **frame_range("; by default the take's", once=True),
    "mirrored": Option("Mirrored", "Swap the source's sides", False, once=True),
    "fit": Option(
        "Fit",
        "How the source fills the range",
        Fit.AUTO.name,
        choices={fit.name: (fit.value, text) for fit, text in FITS.items()},
    ),
    "ease": Option(
        "Ease",
        "The time in which the part comes in, and goes out",
        SpliceSettings.ease,
        least=0,
        look={"soft_max": 2, **SECONDS},
    ),
    "tuning": Option(
        "Tuning",
        "Shift the mean and the spread of the shoulders' turns towards the take's "
        "own: in the frames that were searched for, or else in those that are replaced",
        0.0,
        0,
        1,
        look={"subtype": "FACTOR"},
    ),
    "auto_tuning": Option(
        "Automatic Tuning",
        "In place of the slider, tune each arm that is mostly held lower than the take's own",
        False,
    ),
}


def _read(take: "Take", settings: Settings) -> tuple[str, Any]:
    """A hit of a search is the source, unless an action is named."""
    source = sources.Source(settings["source"])
    if settings["found"] and not settings["source"]:
        source = sources.Source(**settings["found"])
    source = replace(source, mirrored=source.mirrored != settings["mirrored"])
    return source.name, sources.read_source(take, source)


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    take, (name, fit), part = given.take, given.read, Region[settings["part"]]

    def samples(frames: tuple[float, float]) -> tuple[int, int]:
        return take.timing.samples_between(*searching.span_in(take, frames))

    span = samples((settings["frame_start"], settings["frame_end"]))
    if span[1] - span[0] < 2:
        raise UserError("The range is shorter than a frame of the take: choose a longer one")
    groups = require(take.anatomy, part)
    given.require_free(bones_of(take.anatomy, groups))
    tuning = settings["tuning"], settings["auto_tuning"]
    is_tuned = any(tuning) and settings["query"]
    query = take.motion.cut(*samples(settings["query"])) if is_tuned else None
    chosen = SpliceSettings(groups, Fit[settings["fit"]], settings["ease"], *tuning)
    other = fit(stage(progress, 0, 0.7))
    motion, how = splicing.splice(take.motion, take.anatomy, other, span, chosen, query)
    marks = given.marks
    if set(groups) & set(LOWER):
        marks = replace(marks, contacts=None, contacts_corrected=False)
    note = f'spliced the {part.label} of "{name}", {how}'
    return Made(motion, note, marks=marks, repeats=False, suffix=f"with {name}")


STEP = Step(
    "splice",
    "Splice",
    "Put a part of another clip onto the take, over the preview range or else throughout",
    "MOD_BUILD",
    "spliced",
    _apply,
    OPTIONS,
    kept={"found": None, "query": None},  # the hit, and the frames that were searched for
    read=_read,
    in_batch=False,
)
