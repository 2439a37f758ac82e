"""Writing what plays, or named clips, to files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.formats import figures
from ..algorithms.formats.bvh import writing
from ..algorithms.formats.bvh.exporting import Header, scale_against, to_bvh
from ..algorithms.formats.engines import Engine, engine_named
from ..algorithms.formats.figures import Clip, Figure
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress, silent, stage
from ..scene import exporting, playback, records
from ..scene.importing import correction_of
from ..scene.slots import Slot
from . import outgoing, vrma
from .files import checksum, in_use_note, move_to_free_place, safe_names, staging, written_whole
from .job import Commit, Job, Outcome, counted
from .outgoing import Outgoing, Source, Wanted
from .performance.casts import listed

__all__ = ["SUFFIXES", "Exported", "export", "offered_clips", "written_whole"]

WITH_MESHES = (".fbx", ".glb")
SUFFIXES = (".bvh", *WITH_MESHES, vrma.SUFFIX)
SLOWEST, FASTEST = 1, 1000  # frames a second
REMEMBERED = 1000  # files of earlier exports, whose checksums take 68 kB of the .blend
NOTICED = 0.005  # of a figure's extent, so about 1 cm on an adult

Writer = Callable[[Path, Progress], tuple[str, ...]]  # of one file; gives the warnings
Files = Mapping[str, Writer]  # by what each adds to the name, if there are several


@dataclass(frozen=True, kw_only=True)
class Exported(Outcome):
    paths: tuple[Path, ...]
    clips: Mapping[str, str] = field(default_factory=dict)  # the name that each has in the file
    checksums: frozenset[str] = frozenset()  # of files whose names nobody chose


def export(
    armatures: Object | Sequence[Object],
    path: Path,
    fps: float | None = None,
    clips: Sequence[str] | Mapping[str, str] = (),
    force: bool = False,
    engine: str | None = None,
    deforming_only: bool = False,
) -> Job[Exported]:
    """Several armatures go out on one clock. `clips` are the first one's actions; a mapping has
    the action for each name. Without `fps` a take keeps its rate, and one file the highest.

    What one file cannot hold goes to several: walk.bvh gives walk_NAME.bvh. Those replace only
    what the first armature's export wrote and nobody changed, unless `force` is set.
    """
    cast = [armatures] if isinstance(armatures, Object) else list(armatures)
    preset, suffix = engine_named(engine), path.suffix.lower()
    _check(path, fps, preset)
    named = dict(clips) if isinstance(clips, Mapping) else {name: name for name in clips}
    wanted = Wanted(
        fps,
        has_meshes=suffix in WITH_MESHES,
        is_humanoid=suffix == vrma.SUFFIX,
        deforming_only=bool(preset) or (deforming_only and suffix != vrma.SUFFIX),
        ik_bones=bool(preset and preset.has_ik_bones),
    )
    going = outgoing.read(cast, named, wanted)
    metres = outgoing.metres_in_a_unit(going.sources[0].take)
    warnings = going.warnings + _unit_warning(cast[0], metres)
    names = preset.clip_names(going.loops, going.loops.values()) if preset else list(going.loops)
    if wanted.has_meshes:
        files_of = _with_meshes(going, names, suffix, metres, preset)
    else:
        files_of = _vrma(going, metres) if wanted.is_humanoid else _bvh(going, metres)
    ours = frozenset(records.EXPORTED.get(cast[0]) or ())

    def compute(progress: Progress) -> Commit[Exported]:
        made = []
        for index, source in enumerate(going.sources):
            own: dict[str, Clip] = {}
            for name, clip in source.clips.items():
                progress(0.1 * (index + len(own) / len(names)) / len(cast))
                own[name] = clip()
            made.append(source.figure(own))
        files, more = files_of(made)
        write = partial(_write, files, path, ours, force)
        # Blender's exporters can only run in Blender.
        written = None if wanted.has_meshes else write(stage(progress, 0.1, 1))

        def commit() -> Exported:
            done = written or write(silent)
            _remember(cast[0], done.checksums)
            return replace(
                done,
                message=done.message + _contents(going, preset, len(files) == 1),
                warnings=tuple(dict.fromkeys(warnings + more + done.warnings)),
                clips=dict(zip(going.loops, names, strict=True)),
            )

        return commit

    return Job(compute)


def offered_clips(armature: Object) -> dict[str, bool]:
    """The actions that move the armature's bones, and whether each is marked as an asset."""
    seats = map(records.SEAT.get, playback.playing_slots(armature))
    names = {armature.name, *(seat.performer for seat in seats if seat)}

    def is_a_partners(slot: Slot) -> bool:
        """It fits this armature too, if both have the same bones."""
        seat = records.SEAT.get(slot)
        return bool(seat and seat.performer not in names and names.intersection(seat.cast))

    return {
        slot.name: slot.action.asset_data is not None
        for slot in exporting.slots_for(armature)
        if not (records.PLACEMENT.get(slot) or slot.name.startswith("."))  # Blender hides those too
        if not is_a_partners(slot)
    }


def _check(path: Path, fps: float | None, engine: Engine | None) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(
            f'"{path.name}" has no known format: end the name in .bvh, .fbx or .glb, or in .vrma'
        )
    if engine and path.suffix.lower() not in WITH_MESHES:
        raise UserError(
            f'{engine.label} cannot read "{path.name}": end the name in {engine.suffix}, or choose '
            "no engine"
        )
    if fps is not None and not SLOWEST <= fps <= FASTEST:
        raise UserError(f"A file cannot have {fps:g} fps: choose from {SLOWEST} to {FASTEST}")


def _unit_warning(armature: Object, metres: float) -> tuple[str, ...]:
    unit = bpy.context.scene.unit_settings.scale_length
    warning = (
        f'At the scene\'s Unit Scale of {unit:g}, "{armature.name}" is far from life size, so it '
        "is written as if the Unit Scale were 1"
    )
    return (warning,) * (metres != unit)


def _contents(going: Outgoing, engine: Engine | None, is_one_file: bool) -> str:
    counts = {"performer": len(going.sources), "clip": len(going.loops)}
    held = [counted(n, noun) for noun, n in counts.items() if n > 1 and is_one_file]
    text = f" for {engine.label}" if engine else ""
    text += f" with {' and '.join(held)}" if held else ""
    if engine and engine.loop_switch and any(going.loops.values()):
        loops = listed(name for name, is_loop in going.loops.items() if is_loop)
        text += f". In {engine.label}, turn on {engine.loop_switch} for {loops}"
    return text


# Each of these reads from Blender, and gives a function from figures to files and warnings.
FilesOf = Callable[[Sequence[Figure]], tuple[Files, tuple[str, ...]]]


def _with_meshes(
    going: Outgoing, names: Sequence[str], suffix: str, metres: float, engine: Engine | None
) -> FilesOf:
    # A file whose unit was corrected on import goes out as it came. glTF has no unit but metres.
    factor = (metres if suffix == ".glb" else 1) / correction_of(going.sources[0].armature)
    unit = engine.space(suffix).unit if engine else metres

    def fitted(source: Source, figure: Figure) -> Figure:
        if not engine:
            return figures.scaled(figure, factor)
        motion, take = next(iter(figure.clips.values())).motion, source.take
        anatomy = find_anatomy(motion, take.roles, skinned=take.skinned)
        return figures.in_space(figure, anatomy, engine.space(suffix), metres, take.skinned)

    def writer(cast: Sequence[exporting.Performer]) -> Writer:
        return lambda path, _: exporting.write_with_blender(cast, names, path, unit, engine)

    def files_of(made: Sequence[Figure]) -> tuple[Files, tuple[str, ...]]:
        cast = {
            source.name: exporting.Performer(
                source.armature, source.belongings, fitted(source, figure)
            )
            for source, figure in zip(going.sources, made, strict=True)
        }
        warnings = tuple(
            f'"{name}" or its bones are scaled unevenly, which no file can hold: the joints are in '
            f"place, and the skin is off by up to {lost:.1%} of the figure's height"
            for name, each in cast.items()
            if each.belongings.skins
            if (lost := max(clip.lost for clip in each.figure.clips.values())) > NOTICED
        )
        if engine and engine.top_name:
            return {name: writer([each]) for name, each in cast.items()}, warnings
        return {"": writer([*cast.values()])}, warnings

    return files_of


def _one_for_each(
    going: Outgoing,
    made: Sequence[Figure],
    write: Callable[[int, str, Motion, Path, Progress], tuple[str, ...]],
) -> Files:
    """For formats that hold one performer in one clip."""
    files = {}
    for index, (source, figure) in enumerate(zip(going.sources, made, strict=True)):
        for name, clip in figure.clips.items():
            parts = [source.name] * (len(made) > 1) + [name] * (len(figure.clips) > 1)
            files["_".join(parts)] = partial(write, index, name, clip.motion)
    return files


def _vrma(going: Outgoing, metres: float) -> FilesOf:
    writers = [vrma.writer(source.armature, metres) for source in going.sources]
    return lambda made: (_one_for_each(going, made, lambda at, *rest: writers[at](*rest)), ())


def _bvh(going: Outgoing, metres: float) -> FilesOf:
    stored = [records.BVH_HEADER.get(source.armature.data) for source in going.sources]

    def files_of(made: Sequence[Figure]) -> tuple[Files, tuple[str, ...]]:
        made = [figures.scaled(figure, metres) for figure in made]
        headers = stored if _share_a_space(stored, made) else [None] * len(made)

        def write(at: int, _: str, motion: Motion, path: Path, progress: Progress) -> tuple[()]:
            writing.write(to_bvh(motion, headers[at]), path, progress)
            return ()

        return _one_for_each(going, made, write), ()

    return files_of


def _share_a_space(headers: Sequence[Header | None], made: Sequence[Figure]) -> bool:
    """Whether their own headers would give all performers the same axes and unit."""
    spaces = []
    for header, figure in zip(headers, made, strict=True):
        motion = next(iter(figure.clips.values())).motion
        if not (header and (scale := scale_against(header, motion))):
            return False
        spaces.append(scale * header.space.matrix())
    return np.allclose(spaces, spaces[0], atol=1e-4 * np.abs(spaces).max())


def _write(
    files: Files, path: Path, ours: frozenset[str], force: bool, progress: Progress
) -> Exported:
    """`ours` has the checksums of what may be replaced under a name that nobody chose."""
    if len(files) == 1:
        with written_whole(path) as temporary:
            warnings = next(iter(files.values()))(temporary, progress)
        return Exported(f"Wrote {path.name}", warnings, paths=(path,))

    usual = [path.with_stem(f"{path.stem}_{name}") for name in safe_names(files)]
    paths: list[Path] = []
    warnings = ()
    with staging() as waiting:
        for index, (write, each) in enumerate(zip(files.values(), usual, strict=True)):
            part = stage(progress, index / len(usual), (index + 1) / len(usual))
            with written_whole(waiting.add(each), shown=each) as temporary:
                warnings += write(temporary, part)
        written = frozenset(map(checksum, waiting.files.values()))
        for each, temporary in waiting.files.items():
            # To replace a file with its equal loses nothing.
            place, is_open = move_to_free_place(
                temporary, each, ours | {checksum(temporary)}, force
            )
            paths.append(place)
            if is_open:
                warnings += (in_use_note(each.name, place.name),)
            elif place != each:
                warnings += (
                    f'Kept "{each.name}", which was edited or is not from this armature, and wrote '
                    f'"{place.name}". To replace it, tick Replace Edited Files',
                )
    message = f"Wrote {paths[0].name} and {counted(len(paths) - 1, 'more file')}"
    return Exported(message, warnings, paths=tuple(paths), checksums=written)


def _remember(armature: Object, checksums: frozenset[str]) -> None:
    if checksums:
        earlier = [each for each in records.EXPORTED.get(armature) or () if each not in checksums]
        records.EXPORTED.set(armature, (*earlier[-REMEMBERED:], *sorted(checksums)))
