"""From the words of a command to its tasks. A mistake in them is a `UserError`."""

import glob
import os
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..algorithms.formats import engines
from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..workflows import settings
from ..workflows.options import LAST_FRAME
from ..workflows.presets import read_preset
from ..workflows.retargeting import maps
from . import flags, naming, planning
from .tasks import DEMO, Recipe, Task


@dataclass(frozen=True)
class Request:
    tasks: tuple[Task, ...]  # at least one
    jobs: int
    scheduler: str | None
    force: bool
    only_lists: bool
    is_whole: bool  # not one job of many on the same folder
    notes: tuple[str, ...]  # on files that are passed over, and flags that do nothing here


def folders(given: Namespace) -> list[Path]:
    """Those to index."""
    paths = [*_paths(given.inputs)]
    if given.demo or given.out or not paths or not all(path.is_dir() for path in paths):
        raise UserError("--index takes only folders, and stores each one's index inside it")
    return paths


def parse(given: Namespace) -> Request:
    if bool(given.inputs) == given.demo:
        raise UserError("Give either files and folders, or --demo; see --help")
    if not given.out:
        raise UserError("Give a folder for the results with --out; see --help")
    if given.game_set and (given.steps or given.clips or given.only or given.scheduler):
        raise UserError(
            "--game-set is one job with steps of its own: "
            "leave out --steps, --clips, --only and --scheduler"
        )
    recipe, factor, out = _recipe(given), _limits(given), _absolute(given.out)
    character, inputs = _character(given), [*_paths(given.inputs)]
    sources: Mapping[str, Path | None] = {DEMO: None}
    passed_over: list[str] = []
    if not given.demo:
        sources, passed_over = planning.name_inputs(inputs, out, character, recipe.reading)
    tasks = [Task(path, out, name, recipe, factor, given.timeout) for name, path in sources.items()]
    tasks = naming.settle(tasks)
    planning.protect_inputs(tasks, [p for p in (given.preset, given.bone_map, character) if p])
    if given.only is not None and not (tasks := [t for t in tasks if t.name == given.only]):
        raise UserError(f'No input has the name "{given.only}": choose a line of --list')
    is_whole, notes = given.only is None, (*passed_over, *_idle_flags(given, recipe))
    return Request(
        tuple(tasks), given.jobs, given.scheduler, given.force, given.list, is_whole, notes
    )


def _absolute(text: str) -> Path:
    """Links are not followed: the name given is the one that a cluster's machines share."""
    path = Path(os.path.expanduser(text)).absolute()  # noqa: PTH111 (that one raises on "~x")
    return path.resolve() if ".." in path.parts else path


def _paths(inputs: Sequence[str]) -> Iterator[Path]:
    for text in inputs:
        if not text:
            raise UserError("An input's name is empty: check the command")
        # The shells of Windows leave wildcards to the program.
        is_pattern = ("*" in text or "?" in text) and not os.path.lexists(text)
        matches = sorted(glob.glob(text)) if is_pattern else []  # noqa: PTH207
        yield from map(_absolute, matches or [text])


def _character(given: Namespace) -> Path | None:
    if given.retarget is None:
        if given.bone_map:
            raise UserError("--bone-map needs a character: give its file with --retarget")
        return None
    path = _absolute(given.retarget)
    if path.suffix.lower() not in planning.CHARACTERS or not os.path.isfile(path):  # noqa: PTH113
        raise UserError(
            f'There is no character "{given.retarget}": give --retarget a file ending in '
            + " ".join(planning.CHARACTERS)
        )
    return path


def _limits(given: Namespace) -> float:
    try:
        return given.limits or float(os.environ.get(limits.OVERRIDE, 1))
    except ValueError:
        raise UserError(f"The environment variable {limits.OVERRIDE} must be a number") from None


def _recipe(given: Namespace) -> Recipe:
    preset = read_preset(given.preset) if given.preset else {}
    chosen = {
        name: option.checked(flags.flag_of(name), getattr(given, name))
        for options in flags.GROUPS.values()
        for name, option in options.items()
        if getattr(given, name) is not None
    }
    for step in settings.BATCH_STEPS.values():
        start, end, ranged = (step.key(name) for name in ("frame_start", "frame_end", "use_range"))
        if chosen.keys() & {start, end} and not preset.get(ranged):
            chosen = {start: -LAST_FRAME, end: LAST_FRAME, **chosen}
            chosen |= {ranged: True} if ranged in settings.OPTIONS else {}
    values: dict[str, Any] = settings.DEFAULTS | preset | chosen
    if values["use_range"] and values["frame_start"] >= values["frame_end"]:
        raise UserError("The range to smooth is empty: put --frame-end after --frame-start")
    if values["selected_only"] and not given.bone:
        raise UserError("The preset smooths only selected bones: name them with --bone")

    steps = set(given.steps or settings.MAIN_STAGES)
    if given.lock_feet is not None or not given.steps:
        steps = steps | {"lock_feet"} if values["lock_feet"] else steps - {"lock_feet"}
    if "trim" in steps and not (preset | chosen).keys() & {"trim_frame_start", "trim_frame_end"}:
        raise UserError("trim needs its frames: give --trim-frame-start or --trim-frame-end")
    if values["auto"]:
        steps = {"auto", *steps} - (set() if given.steps else {"smooth"})
    if not steps:
        raise UserError("No step is left to run: add one to --steps")
    bone_map, adjustments = maps.read_map(given.bone_map) if given.bone_map else ({}, None)
    engine = engines.engine_named(given.engine)
    return Recipe(
        steps=tuple(step for step in ("auto", *settings.STAGES) if step in steps),
        settings=values | {"lock_feet": "lock_feet" in steps, "selected_only": bool(given.bone)},
        bones=tuple(sorted(set(given.bone or ()))),
        formats=given.format or (engine.suffix[1:] if engine else "blend",),
        fps=given.fps,
        clips=given.clips,
        life_size=given.life_size,
        input_fps=given.input_fps,
        joint_layout=given.joint_layout.upper(),
        retarget=str(character) if (character := _character(given)) else None,
        bone_map=bone_map,
        adjustments=asdict(adjustments) if adjustments else {},
        engine=given.engine,
        all_performers=given.all_performers,
    )


def _idle_flags(given: Namespace, recipe: Recipe) -> Iterator[str]:
    running = {"job", *recipe.steps, *(["clips"] if recipe.clips else [])}
    if given.game_set:
        running |= {"auto", "make_loop", "move_travel"}
    if "auto" in running:
        running |= {"smooth", "ground", "lock_feet"}
    if running & {"nla", "clips"}:
        running.add("segment")
    used = {name for group in running for name in flags.GROUPS.get(group, ())}
    for group, options in flags.GROUPS.items():
        for name in options:
            if name not in used and getattr(given, name) is not None:
                used.add(name)
                need = "--clips" if group == "clips" else f"{group} in --steps"
                yield f"{flags.flag_of(name)} does nothing without {need}"
    if recipe.fps and recipe.formats == ("blend",) and not given.game_set:
        yield "--fps does nothing to a .blend, which keeps the take's own rate"
    if recipe.engine and not {"fbx", "glb"} & set(recipe.formats):
        yield "--engine does nothing without fbx or glb in --format"
    if given.scheduler and given.jobs > 1:
        yield "--jobs does nothing with --scheduler: each of the cluster's threads runs one job"
