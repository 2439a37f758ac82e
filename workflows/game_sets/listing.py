"""A game set's files: its clips for an engine, and the JSON list of what each one does."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpy.types import Object

from ...algorithms.formats.engines import engine_named
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ...scene import actions, records, takes, writing
from ...scene.slots import Slot
from .. import exporting, shoot
from ..files import check_writable, checksum, in_use_note, move_to_free_place, staging
from ..job import Commit, Job
from .making import Clip, GameSet

VERSION = 1
SUFFIXES = (".fbx", ".glb")  # which hold a character and all its clips
REMEMBERED = 100  # lists of earlier sets


def exported(job: Job[GameSet], character: Object, path: Path, engine: str | None) -> Job[GameSet]:
    """The job goes on to write the file, and the list beside it. An edited list is not replaced."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f'"{path.name}" cannot hold a game set: end the name in .fbx or .glb')
    check_writable(path)

    def compute(progress: Progress) -> Commit[GameSet]:
        commit: Any = job.compute(progress)  # which gives the set, and no further job
        return lambda: _write(commit(), character, path, engine)

    return Job(compute)


def _write(made: GameSet, character: Object, path: Path, engine: str | None) -> GameSet:
    done = export_clips(made, character, path, engine)
    warnings = done.warnings
    ours, usual = records.GAME_SET_LISTS.get(character) or (), path.with_suffix(".json")
    with staging() as waiting:
        waiting.add_text(usual, listed(made, engine, [path.name], done.clips))
        place, is_open = move_to_free_place(waiting.files[usual], usual, ours)
    records.GAME_SET_LISTS.set(character, (*ours[-REMEMBERED:], checksum(place)))
    if is_open:
        warnings += (in_use_note(usual.name, place.name),)
    elif place != usual:
        warnings += (f'Kept "{usual.name}", which was edited or is not from this character.',)
    message = f"{made.message}. {done.message}. The list is in {place.name}"
    return replace(made, message=message, warnings=made.warnings + warnings)


def export_clips(
    made: GameSet, character: Object, path: Path, engine: str | None
) -> exporting.Exported:
    clips = {clip.name: clip.action for clip in made.clips}
    return exporting.export(character, path, made.order.rate, clips, engine=engine).run()


def save_blend(made: GameSet, character: Object, path: Path) -> None:
    """It opens on the character playing the first clip."""
    writing.activate(character, Slot.find(actions.named(made.clips[0].action), character))
    shown = takes.current_take(character)
    shoot.save_blend(character, shoot.View.of(shown), path)


def listed(
    made: GameSet, engine: str | None, files: Sequence[str], names: Mapping[str, str]
) -> str:
    """`names` are the clips' in the files. docs/game-sets.md describes every key."""
    in_place, preset = made.order.settings.values["loop_in_place"], engine_named(engine)
    whole = {
        "version": VERSION,
        "engine": preset and preset.label.lower(),
        "files": list(files),
        "fps": made.order.rate,
        "root_bone": preset.bone_names([made.root])[0] if preset else made.root,
        "clips": [_entry(clip, names[clip.name], in_place) for clip in made.clips],
        "left_out": list(made.left_out),
    }
    return json.dumps(whole, indent=2, ensure_ascii=False) + "\n"


def _entry(clip: Clip, name_in_file: str, in_place: bool) -> dict[str, object]:
    facts, (start, end) = clip.facts, clip.span
    (forward, left), (lefts, rights) = facts.velocity, facts.footfalls
    return {
        "name": clip.name,
        "name_in_file": name_in_file,
        "loop": bool(facts.cycles),
        "in_place": bool(facts.cycles and in_place),
        "cycles": facts.cycles,
        "duration": _rounded(facts.motion.duration),
        "speed": _rounded(facts.speed),
        "velocity": {"forward": _rounded(forward), "left": _rounded(left)},
        "turning_rate": _rounded(math.degrees(facts.turning_rate)),
        "footfalls": {"left": [*map(_rounded, lefts)], "right": [*map(_rounded, rights)]},
        "poor": bool(facts.faults),
        "faults": list(facts.faults),
        "source": {"name": clip.source, "start": _rounded(start), "end": _rounded(end)},
    }


def _rounded(number: float) -> float:
    return round(float(number), 4) + 0.0  # and never -0.0
