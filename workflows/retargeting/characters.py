"""Cleaning a capture up for a character that lies in another file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bpy.types import Object

from ...algorithms.numerics.progress import Progress, stage
from ...scene import characters
from ...scene.armatures import select_only
from ..captures import check_file
from ..clean_up import CleanedUp, clean_up
from ..settings import JobSettings
from .retarget import Settings, retarget_take
from .together import retarget_together

ON_THE_CHARACTER = frozenset({"pose_hands", "keep_limbs_out", "reduce_keys", "nla"})


def clean_up_for(
    captures: Sequence[Object],
    path: Path,
    retargeting: Settings,
    settings: JobSettings,
    needs_segments: bool,
    progress: Progress,
) -> tuple[list[Object], CleanedUp]:
    """A character takes each capture's place in the scene. What was found is of the first."""
    early, late = settings.stages - ON_THE_CHARACTER, settings.stages & ON_THE_CHARACTER
    if needs_segments or "nla" in late:
        early |= {"segment"}  # which a rig of controls would not show
    early_job = clean_up(captures[0], replace(settings, stages=early), True, captures[1:])
    cleaned = early_job.run(stage(progress, 0, 0.5))
    check_file(path)
    leaving = {part for each in captures for part in characters.parts_of(each)}
    cast = [characters.add_character(path) for _ in captures]
    parts = [(*pair, retargeting) for pair in zip(captures, cast, strict=True)]
    job = retarget_together(parts, ()) if len(parts) > 1 else retarget_take(*parts[0])
    outcomes = [job.run(stage(progress, 0.5, 0.8))]
    characters.remove(list(leaving))
    select_only(cast)
    if late:
        late_job = clean_up(cast[0], replace(settings, stages=late), partners=cast[1:])
        outcomes.append(late_job.run(stage(progress, 0.8, 1)))
    return cast, replace(
        cleaned,
        message=". ".join(each.message for each in (cleaned, *outcomes) if each.message),
        warnings=tuple(line for each in (cleaned, *outcomes) for line in each.warnings),
    )
