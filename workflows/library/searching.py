"""Finding what is like a stretch of the current take, in the file's actions and in a folder."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bpy.types import Action, Object

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retrieval.index import Entry
from ...algorithms.retrieval.meanings import class_of
from ...algorithms.retrieval.regions import Region, require
from ...algorithms.retrieval.search import Library, Query, check_length, search, search_word
from ...scene import actions, caches, crowds, records, takes
from ...scene.importing import FIRST_FRAME
from ...scene.slots import Slot
from ...scene.takes import Take
from ...scene.timing import scene_fps
from ..job import Commit, Job, Outcome, counted
from . import folders
from .sources import Source

_entries: dict[str, Entry] = caches.table(caches.Until.EXIT)  # of the last search, by content


@dataclass(frozen=True)
class Settings:
    part: Region
    frames: tuple[float, float]
    mirrored: bool = False
    folder: Path | None = None
    count: int = 20
    text: str = ""  # an action's name, in place of the part and the frames


@dataclass(frozen=True)
class Hit:
    source: Source
    frames: tuple[float, float]  # in its action; for a file, as it would be imported
    score: float


@dataclass(frozen=True, kw_only=True)
class Found(Outcome):
    hits: tuple[Hit, ...]


def span_in(take: Take, frames: tuple[float, float]) -> tuple[float, float]:
    """The frames as seconds of the take. They may overhang it."""
    timing = take.timing
    if not max(frames[0], timing.first) < min(frames[1], timing.last):
        raise UserError(
            f"Frames {frames[0]:g} to {frames[1]:g} are no range inside the take: choose some "
            f"from {timing.first:g} to {timing.last:g}"
        )
    return max(timing.seconds_at(frames[0]), 0), min(timing.seconds_at(frames[1]), timing.duration)


def find_similar(armature: Object, settings: Settings) -> Job[Found]:
    take, fps = takes.current_take(armature), scene_fps()
    if text := settings.text.strip():
        class_of(text)
    else:
        start, end = span_in(take, settings.frames)
        check_length(end - start)
    clips = [take, *_other_actions(take)]

    def compute(progress: Progress) -> Commit[Found]:
        groups = () if text else require(take.anatomy, settings.part)
        entries: dict[str, Entry] = {}
        # The search knows the query's take by its entry, which an exact copy must not share.
        keys = [f"{each is take} {takes.content_key(each)}" for each in clips]
        for number, (key, each) in enumerate(zip(keys, clips, strict=True)):
            told = stage(progress, *(0.3 * n / len(keys) for n in (number, number + 1)))
            known = entries.get(key) or _entries.get(key)
            entries[key] = known or Entry.of(each.motion, each.anatomy, told)
        _entries.clear()
        _entries.update(entries)
        searched = clips if take.slot else clips[1:]  # a hit must name an action
        listed = [entries[key] for key in keys[len(clips) - len(searched) :]]
        indexed = (
            folders.update(settings.folder, stage(progress, 0.3, 0.8)) if settings.folder else {}
        )
        files = [path for path, record in indexed.items() if record.entry]
        listed += [record.entry for record in indexed.values() if record.entry]
        if not listed:
            raise UserError("The library is empty: import more captures, or choose a folder")
        library, hits = _library(tuple(listed)), []
        if text:
            found = search_word(library, text, settings.count)
        else:
            query = Query(entries[keys[0]], start, end, groups, settings.mirrored, settings.count)
            found = search(library, query, stage(progress, 0.8, 1))
        for hit in found:
            span = hit.start, hit.end
            if hit.take < len(searched):
                clip = searched[hit.take]
                source = Source(clip.name, "", span, hit.mirrored)
                frames = clip.timing.frame_at(hit.start), clip.timing.frame_at(hit.end)
            else:
                source = Source("", str(files[hit.take - len(searched)]), span, hit.mirrored)
                frames = FIRST_FRAME + hit.start * fps, FIRST_FRAME + hit.end * fps
            hits.append(Hit(source, frames, hit.score))
        among = counted(len(listed), "take")
        message = f"Found {counted(len(hits), 'hit')} in {among}"
        warnings = take.role_warnings() + (_left_out(indexed) if settings.folder else ())
        if not hits:
            message = f"Found nothing like it in {among}"
            way_out = "search by example" if text else "try a shorter range or a smaller part"
            if len(listed) == 1:
                way_out = (
                    "the library is empty but for this take, so import more or choose a folder"
                )
            warnings += (f"No hit: {way_out}.",)
        return lambda: Found(message, warnings, hits=tuple(hits))

    return Job(compute)


_library = caches.recent(caches.Until.EXIT, 1)(Library)


def _left_out(indexed: dict[Path, folders.Record]) -> tuple[str, ...]:
    if not indexed:
        return ("The folder holds no BVH, FBX or glTF file.",)
    errors = [record.error for record in indexed.values() if record.error]
    return (f"Left out {counted(len(errors), 'file')}. {errors[0]}.",) if errors else ()


def _other_actions(take: Take) -> list[Take]:
    """Those of any armature, but for other versions of this take, and what we made to be played."""
    own, found = _lineage(take.slot.action, take.armature) if take.slot else set(), []
    for action in actions.every():
        with suppress(UserError):  # it is no armature's, or does not move
            slot = Slot.find(action, take.armature)
            if slot == take.slot or crowds.SHELF.get(action) or records.PLACEMENT.get(slot):
                continue
            clip = takes.read_action(take.armature, action.name)
            is_version = abs(clip.timing.duration - take.timing.duration) < 1e-3
            is_version = is_version and bool(own & _lineage(action, take.armature))
            if any(bone for bone, _ in clip.curves) and not is_version:
                found.append(clip)
    return found


def _lineage(action: Action | None, armature: Object) -> set[Action]:
    found: set[Action] = set()
    while action and action not in found:
        found.add(action)
        action = records.SOURCE.get(Slot.find(action, armature))
    return found
