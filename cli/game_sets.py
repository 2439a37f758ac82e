"""`--game-set`: all the inputs into one set of clips on one character."""

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..algorithms.numerics.progress import silent
from ..workflows.files import check_writable, safe_names, staging
from ..workflows.settings import settings_from
from .console import Console, clock
from .ledger import HIDDEN, Delivery, Ledger
from .planning import identity
from .tasks import Task

if TYPE_CHECKING:
    from bpy.types import Object

    from ..workflows.game_sets.making import GameSet

NAME = "game_set"  # of the files, where no character gives them its own


def run(tasks: tuple[Task, ...], force: bool) -> bool:
    """Whether every input could be used. It is one job, so it runs in this process."""
    from ..scene import blend_files, characters
    from ..workflows.game_sets import making, sources
    from ..workflows.retargeting.maps import adjustments_from

    started, first, recipe = time.time(), tasks[0], tasks[0].recipe
    settings = settings_from(recipe.settings)
    os.environ[limits.OVERRIDE] = str(first.limits)
    inputs = {identity(path) for task in tasks for path in (task.source, task.character) if path}
    for path in outputs(first):
        if identity(path) in inputs:
            raise UserError(f'A result would overwrite "{path}": choose another --out')
        check_writable(path)
    blend_files.start_empty()
    found = [sources.of_file(task.source, recipe.reading) for task in tasks if task.source]
    found = found or [sources.of_demo()]
    character = characters.add_character(first.character) if first.character else _performer(tasks)
    adjustments = adjustments_from(recipe.adjustments)
    order = making.Order(settings, recipe.fps or making.RATE, recipe.bone_map, adjustments)
    console = Console(sys.stdout, {NAME: 1.0})

    def progress(fraction: float) -> None:
        console.advance(NAME, fraction)
        console.draw()

    try:
        made = making.make_game_set(character, found, order).run(progress)
        notes = _write(made, character, first, force)
    except UserError as error:
        console.say(f"No set was made. {error}")
        return False
    for clip in made.clips:
        kind = "loop" if clip.facts.cycles else "once"
        figures = f"{clip.facts.motion.duration:5.2f} s {clip.facts.speed:5.2f} m/s"
        console.say(f"{clip.name:24} {kind} {figures}  from {clip.source}")
    for line in (*made.warnings, *notes):
        console.say(f"    warning: {line}")
    console.say(
        f"{made.message}, in {clock(time.time() - started)}. The results are in {first.out}"
    )
    return not made.left_out


def _performer(tasks: tuple[Task, ...]) -> "Object":
    """The skeleton of the first input that can be opened."""
    from ..workflows import shoot

    refusals = []
    for task in tasks:
        try:
            return shoot.open_capture(task.source, task.recipe.reading, silent).armature
        except UserError as error:
            refusals.append(error)
    raise refusals[0]


def outputs(task: Task) -> list[Path]:
    """With the list last. A set always has a file for the engine."""
    formats = [each for each in task.recipe.formats if each in ("fbx", "glb")] or ["fbx"]
    formats += ["blend"] * ("blend" in task.recipe.formats)
    stem = f"{safe_names([task.character.stem])[0]}_set" if task.character else NAME
    return [task.out / f"{stem}.{suffix}" for suffix in (*formats, "json")]


def _write(made: "GameSet", character: "Object", task: Task, force: bool) -> list[str]:
    """Gives the warnings. Files that the batch did not write, or that were edited, stay."""
    from ..workflows.game_sets import listing

    *files, index = outputs(task)
    path = task.out / HIDDEN / f"{index.stem}.set"
    ledger = Ledger.read(task.out, path) or Ledger(task.out, path)
    warnings: list[str] = []
    engine = task.recipe.engine
    with staging() as stage:
        for path in files:
            if path.suffix == ".blend":
                listing.save_blend(made, character, stage.add(path))
            else:
                done = listing.export_clips(made, character, stage.add(path), engine)
                warnings += done.warnings

        def text(delivery: Delivery) -> str:
            names = [delivery.places[path].name for path in files if path.suffix != ".blend"]
            return listing.listed(made, engine, names, done.clips)

        return [*dict.fromkeys(warnings), *ledger.deliver(stage, index, text, force).notes()]
