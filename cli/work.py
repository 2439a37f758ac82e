"""One task, through the same workflows as the panel."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

from bpy.types import Object

from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import Progress, stage
from ..scene import takes
from ..workflows import exporting, shoot
from ..workflows.captures import noted
from ..workflows.clean_up import CleanedUp, clean_up
from ..workflows.clips import ClipSettings, make_clips
from ..workflows.files import Stage, safe_names, staging
from ..workflows.retargeting import characters, maps, retarget
from ..workflows.settings import CLIP_OPTIONS, settings_from
from . import findings, preview
from .tasks import Report, Result, Task

OPENED, CLEANED = 0.2, 0.7  # rough shares of a task's time


@dataclass(frozen=True)
class _Done:
    """All that writing needs. A long take's poses would add a third to the memory that it takes."""

    cast: list[Object]
    clips: tuple[str, ...]
    view: shoot.View | None  # on which a .blend opens
    report: Report
    preview: str


def process(task: Task, progress: Progress) -> Result:
    started, done = time.monotonic(), _work(task, progress)
    with staging() as waiting:
        warnings = _write_all(task, done, waiting, stage(progress, CLEANED, 1))
    report = findings.warned(done.report, warnings)
    report["seconds"] = round(time.monotonic() - started, 2)
    return Result(report, done.preview, {str(a): str(b) for a, b in waiting.files.items()})


def _work(task: Task, progress: Progress) -> _Done:
    recipe = task.recipe
    imported = shoot.open_capture(task.source, recipe.reading, stage(progress, 0, OPENED))
    cast, passed_over = shoot.cast_with(imported.armature, task.source, recipe.all_performers)
    performers = [each.name for each in cast]
    settings = settings_from(recipe.settings, recipe.steps, frozenset(recipe.bones))
    cleaning = stage(progress, OPENED, CLEANED)
    if task.character:
        adjustments = maps.adjustments_from(recipe.adjustments)
        retargeting = retarget.Settings(recipe.bone_map, adjustments=adjustments)
        cast, cleaned = characters.clean_up_for(
            cast, task.character, retargeting, settings, recipe.clips, cleaning
        )
    else:
        cleaned = clean_up(cast[0], settings, True, cast[1:]).run(cleaning)
    warnings = [*imported.warnings, *passed_over, *cleaned.warnings, *_missing_bones(task, cleaned)]
    cutting = stage(progress, CLEANED, CLEANED)
    clips: tuple[str, ...] = ()
    if recipe.clips:
        if not cleaned.after.marks.segmentation:
            cut = clean_up(
                cast[0], replace(settings, stages=frozenset({"segment"})), False, cast[1:]
            )
            cleaned = replace(
                cleaned,
                after=replace(cleaned.after, marks=cut.run(cutting).after.marks),
            )
        wanted = ClipSettings(**{name: bool(recipe.settings[name]) for name in CLIP_OPTIONS})
        clips = make_clips(cast[0], wanted, cast[1:]).run(cutting).names
    report = findings.describe(cleaned, warnings)
    report |= {"summary": noted(report["summary"], imported.note), "performers": performers}
    view = None
    if "blend" in recipe.formats:
        view = shoot.View.of(takes.current_take(cast[0]) if task.character else cleaned.after.take)
    return _Done(cast, clips, view, report, preview.encode(cleaned, report))


def _missing_bones(task: Task, cleaned: CleanedUp) -> list[str]:
    missing = [
        name for name in task.recipe.bones if name not in cleaned.after.take.rig.skeleton.names
    ]
    if missing and len(missing) == len(task.recipe.bones):
        raise UserError(f'{task.source_name} has no bone "{missing[0]}": correct --bone')
    return [f'There is no bone "{name}" to smooth' for name in missing]


def _write_all(task: Task, done: _Done, waiting: Stage, progress: Progress) -> list[str]:
    """Gives the warnings."""
    cast, clips = done.cast, done.clips
    files: list[tuple[Path, str | None]] = [(task.output(f), None) for f in task.recipe.formats]
    stems = safe_names(f"{number:02} {clip}" for number, clip in enumerate(clips, 1))
    for stem, clip in zip(stems, clips, strict=True):
        files += [(task.clips_folder / f"{stem}.{f}", clip) for f in task.recipe.formats]
    files.sort(key=lambda file: file[1] is not None and file[0].suffix == ".blend")
    warnings: list[str] = []
    for index, (place, name) in enumerate(files):
        path = waiting.add(place)
        part = stage(progress, index / len(files), (index + 1) / len(files))
        part(0)
        if path.suffix != ".blend":
            engine = task.recipe.engine if path.suffix in exporting.WITH_MESHES else None
            job = exporting.export(
                cast, path, task.recipe.fps, [name] if name else (), engine=engine
            )
            exported = job.run(part)
            waiting.split(place, exported.paths)
            warnings += exported.warnings
        elif name:
            shoot.save_clip(cast, name, path)
        else:
            shoot.save_blend(cast[0], done.view, path)
    return warnings
