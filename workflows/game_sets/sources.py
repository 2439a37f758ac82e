"""The takes that a game set is made from: read, mended as Auto would, and cut into behaviours."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ...algorithms.body.anatomy import Anatomy, find_anatomy
from ...algorithms.demo.take import demo_take
from ...algorithms.editing.following import Marks
from ...algorithms.feet.contacts import require_feet
from ...algorithms.feet.floor import Floor
from ...algorithms.feet.soles import Underfoot
from ...algorithms.formats.settings import Reading
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.model import Motion
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.segmentation.analysis import analyse
from ...algorithms.segmentation.segmenter import segment
from ...scene import records
from ...scene.rig import BoneSetup, Rig
from ...scene.situation import Situation
from ...scene.takes import Take
from ...scene.timing import Timing
from .. import analyses, auto, readers, recipes
from ..captures import check_file
from ..diagnosing import examine
from ..drafts import Draft
from ..library.folders import captures_in, read_ours
from ..library.sources import borrowed
from ..settings import JobSettings
from ..steps import floor
from ..steps.step import UNBIND

GRAVITY = 9.81


@dataclass(frozen=True, eq=False)
class Source:
    """Plain data, which may be used in a job."""

    name: str  # for messages and the list of clips
    title: str  # after which its clip may be named
    load: Callable[[Progress], Draft]
    underfoot: Underfoot = (Floor(), None)
    is_mended: bool = False  # by the steps in its stack


def of_take(take: Take, settings: JobSettings) -> Source:
    draft = recipes.draft_of(take)
    underfoot = floor.read(take, settings.values)
    recipe = take.slot and records.RECIPE.get(take.slot)
    is_mended = bool(recipe and any(each.step in auto.REPAIRS for each in recipe.entries))
    return Source(take.name, draft.name_parts[0], lambda _: draft, underfoot, is_mended)


def of_file(path: Path, reading: Reading | None = None) -> Source:
    """A format that needs Blender is read at once. A file that is refused says so when loaded."""
    found, refusal = None, None
    try:
        check_file(path)
        if path.suffix.lower() not in readers.SUFFIXES:
            raise UserError(f"{path.name} is not a capture: export its take as BVH, FBX or glTF")
        found = None if readers.is_ours(path) else borrowed(path)
    except UserError as error:
        refusal = error

    def load(progress: Progress) -> Draft:
        if refusal:
            raise refusal
        return _draft_of(path.stem, *(found or read_ours(path, progress, reading)))

    return Source(path.name, path.stem, load)


def in_folder(folder: Path, but: Path) -> list[Source]:
    """`but` is the file that the set goes to, which an earlier run may have left there."""
    paths = [path for path in captures_in(folder) if path.resolve() != but.resolve()]
    if not paths:
        raise UserError(f'"{folder}" holds no capture: choose another folder')
    return [of_file(path) for path in paths]


def of_demo() -> Source:
    motion = demo_take(adrift=True).motion
    return Source("demo", "demo", lambda _: _draft_of("demo", motion, find_anatomy(motion)))


def _draft_of(name: str, motion: Motion, anatomy: Anatomy) -> Draft:
    """Of a take that is on no armature, in metres."""
    nothing: Any = None
    rig = Rig(motion.skeleton, (BoneSetup(),) * len(motion.skeleton), BoneSetup())
    curves = {channel: rig.to_values(motion, channel) for channel in rig.channels()}
    timing = Timing(0.0, 1.0, len(motion), motion.rate)
    take = Take(nothing, None, name, rig, timing, curves, anatomy.roles())
    scene = Situation(name, frozenset(), frozenset(), GRAVITY, motion.rate, 1.0)
    draft = Draft(take, Marks(), scene, (), timing.seconds(), False, (name,))
    return replace(draft, warnings=anatomy.warnings(name))


def prepared(source: Source, settings: JobSettings, progress: Progress) -> Draft:
    """Mended, on the floor, and with behaviours. Cuts and names that it has already are kept."""
    draft = source.load(stage(progress, 0, 0.1))
    require_feet(draft.take.anatomy)
    if held := draft.scene.held(draft.take.anatomy.roles().values(), limits_too=False):
        raise UserError(f'A constraint or driver moves "{held[0]}": {UNBIND}')
    diagnosis = examine(draft, source.underfoot, stage(progress, 0.1, 0.3)).diagnosis
    if not source.is_mended or any(each.kind in auto.OF_THE_FEET for each in diagnosis.findings):
        draft = auto.mended(draft, diagnosis, source.underfoot, settings, stage(progress, 0.3, 0.8))
    cuts, take = draft.marks.segmentation, draft.take
    is_named = analyses.suits(draft.marks.analysis or "", settings.segment_method, names=True)
    if cuts and (is_named or any(each.corrected for each in cuts.behaviours)):
        return draft
    told = stage(progress, 0.8, 1)
    analysis = analyse(take.motion, take.anatomy, settings.segment_method, told, True)
    return replace(
        draft, marks=replace(draft.marks, segmentation=segment(analysis, settings.segmenting))
    )
