"""Cleaning a capture up for a character that lies in another file."""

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

ON_THE_CHARACTER = frozenset({"pose_hands", "keep_limbs_out", "reduce_keys", "nla"})


def clean_up_for(
    capture: Object,
    path: Path,
    retargeting: Settings,
    settings: JobSettings,
    needs_segments: bool,
    progress: Progress,
) -> tuple[Object, CleanedUp]:
    """The character takes the capture's place in the scene. What was found is of the capture."""
    early, late = settings.stages - ON_THE_CHARACTER, settings.stages & ON_THE_CHARACTER
    if needs_segments or "nla" in late:
        early |= {"segment"}  # which a rig of controls would not show
    early_job = clean_up(capture, replace(settings, stages=early), examines=True)
    cleaned = early_job.run(stage(progress, 0, 0.5))
    check_file(path)
    leaving = characters.parts_of(capture)
    character = characters.add_character(path)
    outcomes = [retarget_take(capture, character, retargeting).run(stage(progress, 0.5, 0.8))]
    characters.remove(leaving)
    select_only([character])
    if late:
        outcomes.append(
            clean_up(character, replace(settings, stages=late)).run(stage(progress, 0.8, 1))
        )
    return character, replace(
        cleaned,
        message=". ".join(each.message for each in (cleaned, *outcomes) if each.message),
        warnings=tuple(line for each in (cleaned, *outcomes) for line in each.warnings),
    )
