"""Writing what plays, or named clips, to a file."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bpy.types import Object

from ..algorithms.formats.bvh import writing
from ..algorithms.formats.bvh.exporting import to_bvh
from ..algorithms.motion import limits
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import resample
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.progress import Progress, stage
from ..scene import exporting, records, shown, takes
from ..scene.skins import meshes_of
from ..scene.takes import Take
from . import vrma
from .files import checksum, free_place, safe_names, staging, writing_to, written_whole
from .job import Commit, Job, Outcome, counted

__all__ = ["SUFFIXES", "Exported", "export", "offered_clips", "written_whole"]

SUFFIXES = (".bvh", ".fbx", ".glb", vrma.SUFFIX)
SLOWEST, FASTEST = 1, 1000  # frames a second
REMEMBERED = 1000  # files of earlier exports, whose checksums take 68 kB of the .blend

Writer = Callable[[str, Motion, Path, Progress], tuple[str, ...]]  # of one clip; gives warnings


@dataclass(frozen=True, kw_only=True)
class Exported(Outcome):
    paths: tuple[Path, ...]


def export(
    armature: Object,
    path: Path,
    fps: float | None = None,
    clips: Sequence[str] = (),
    force: bool = False,
) -> Job[Exported]:
    """BVH and VRMA hold one clip, so several get files of their own: walk.bvh gives walk_NAME.bvh.

    Those replace only what this armature's export wrote and nobody changed, unless `force` is set.
    Without `fps` a take keeps its rate, and clips in one file get the highest of theirs.
    """
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f'"{path.name}" has no known format: end the name in {" ".join(SUFFIXES)}')
    if fps is not None and not SLOWEST <= fps <= FASTEST:
        raise UserError(f"A file cannot have {fps:g} fps: choose from {SLOWEST} to {FASTEST}")
    chosen = {name: takes.read_clip(armature, name, takes.keyed_rig(armature)) for name in clips}
    chosen = chosen or {(playing := shown.shown_take(armature)).name: playing}
    is_vrma = path.suffix.lower() == vrma.SUFFIX
    is_ours = is_vrma or path.suffix.lower() == ".bvh"
    rate = fps or (None if is_ours else max(take.timing.rate for take in chosen.values()))
    for name, take in chosen.items():
        frames = take.timing.duration * (rate or take.timing.rate)
        limits.check_take(frames, len(take.rig.bones), f'"{name}" at that rate')
    sources = {
        name: (is_vrma and vrma.body_source(armature, name if clips else None))
        or _source(take, bool(clips))
        for name, take in chosen.items()
    }
    write = vrma.writer(armature) if is_vrma else _bvh_writer(armature)
    ours = frozenset(records.EXPORTED.get(armature) or ())

    def compute(progress: Progress) -> Commit[Exported]:
        motions: dict[str, Motion] = {}
        for name, source in sources.items():
            progress(0.1 * len(motions) / len(sources))
            motions[name] = resample(source(), rate) if rate else source()
        rest = stage(progress, 0.1, 1)
        if is_ours and len(motions) > 1:
            outcome, checksums = _write_clips(motions, write, path, ours, force, rest)
            return lambda: _remember(armature, checksums, outcome)
        if is_ours:
            with written_whole(path) as temporary:
                warnings = write(*next(iter(motions.items())), temporary, rest)
            return lambda: Exported(f"Wrote {path.name}", warnings, paths=(path,))
        frames = None
        if not clips:
            timing, motion = playing.timing, motions[playing.name]
            frames = timing.first + np.arange(len(motion)) * timing.fps / motion.rate
        return lambda: _write_with_blender(armature, motions, path, frames)

    return Job(compute)


def offered_clips(armature: Object) -> dict[str, bool]:
    """The actions that move the armature's bones, and whether each is marked as an asset."""
    return {
        slot.name: slot.action.asset_data is not None
        for slot in exporting.slots_for(armature)
        if not (records.PLACEMENT.get(slot) or slot.name.startswith("."))  # Blender hides those too
    }


def _source(take: Take, is_clip: bool) -> Callable[[], Motion]:
    """Reads from Blender at once, and leaves the rest for later."""
    if shown.is_as_keyed(take):
        return lambda: shown.unparented(take.motion)
    motion = shown.shown_motion(take, alone=is_clip)
    return lambda: motion


def _bvh_writer(armature: Object) -> Writer:
    header = records.BVH_HEADER.get(armature.data)

    def write(name: str, motion: Motion, path: Path, progress: Progress) -> tuple[str, ...]:
        writing.write(to_bvh(motion, header), path, progress)
        return ()

    return write


def _write_clips(
    motions: Mapping[str, Motion],
    write: Writer,
    path: Path,
    ours: frozenset[str],
    force: bool,
    progress: Progress,
) -> tuple[Exported, frozenset[str]]:
    """`ours` has the checksums of what may be replaced. Also gives those of the new files."""
    usual = [path.with_stem(f"{path.stem}_{name}") for name in safe_names(motions)]
    paths: list[Path] = []
    warnings: tuple[str, ...] = ()
    with staging() as waiting:
        for index, (name, each) in enumerate(zip(motions, usual, strict=True)):
            part = stage(progress, index / len(usual), (index + 1) / len(usual))
            with written_whole(waiting.add(each)) as temporary:
                warnings += write(name, motions[name], temporary, part)
        written = {checksum(temporary) for temporary in waiting.files.values()}
        for each, temporary in waiting.files.items():
            # To replace a file with its equal loses nothing.
            paths.append(each if force else free_place(each, ours | {checksum(temporary)}))
            with writing_to(paths[-1]):
                temporary.replace(paths[-1])
    warnings += tuple(
        f'Kept "{kept.name}", which was edited or is not from this armature, and wrote '
        f'"{spare.name}". To replace it, tick Replace Edited Files'
        for kept, spare in zip(usual, paths, strict=True)
        if kept != spare
    )
    message = f"Wrote {paths[0].name} and {counted(len(paths) - 1, 'more file')}"
    return Exported(message, warnings, paths=tuple(paths)), frozenset(written)


def _remember(armature: Object, checksums: frozenset[str], outcome: Exported) -> Exported:
    earlier = [each for each in records.EXPORTED.get(armature) or () if each not in checksums]
    records.EXPORTED.set(armature, (*earlier[-REMEMBERED:], *sorted(checksums)))
    return outcome


def _write_with_blender(
    armature: Object, motions: Mapping[str, Motion], path: Path, frames: Array | None
) -> Exported:
    with written_whole(path) as temporary:
        exporting.write_with_blender(armature, motions, temporary, frames)
    warnings = tuple(
        f'The shape keys of "{mesh.name}" are written without their animation'
        for mesh in meshes_of(armature)
        if (data := exporting.shape_animation(mesh))
        if frames is None or data.drivers or not data.action
    )
    several = f" with {counted(len(motions), 'clip')}" if len(motions) > 1 else ""
    return Exported(f"Wrote {path.name}{several}", warnings, paths=(path,))
