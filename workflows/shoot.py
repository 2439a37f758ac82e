"""One file of a shoot, from an empty scene to the saved .blend."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bpy.types import Object

from ..algorithms.formats.settings import Reading
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.progress import Progress
from ..scene import blend_files, importing, takes
from ..scene.timing import Timing
from . import captures, results
from .files import written_whole
from .performance.casts import counterpart
from .readers import AVATAR

FRAMED_POSES = 200


def open_capture(path: Path | None, reading: Reading, progress: Progress) -> captures.Imported:
    """Replaces all that is open in Blender. Without a path, the scene holds the demo take."""
    blend_files.start_empty()
    if path is None:
        return captures.load_demo()
    if path.name.encode(errors="replace").decode() != path.name:
        raise UserError(f"The name of {path.name} is not Unicode, which Blender needs: rename it")
    if path.suffix.lower() == AVATAR:
        raise UserError(f"{path.name} is a character and has no take: give it to --retarget")
    if path.suffix.lower() == ".blend":
        captures.check_file(path)
        blend_files.open_file(path)
        return captures.Imported(f"Opened {path.name}", armature=results.ready_armature())
    opened = captures.import_capture(path, reading).run(progress)
    if not opened.armature:
        raise UserError(" ".join(opened.warnings))
    return opened


def cast_with(
    armature: Object, path: Path | None, takes_all: bool
) -> tuple[list[Object], list[str]]:
    """The armatures to work on, the leader first, and warnings about what is passed over."""
    others = sorted(set(blend_files.animated_armatures()) - {armature}, key=lambda each: each.name)
    if others and not takes_all:
        return [armature], [
            f'Of {len(others) + 1} animated armatures, only "{armature.name}" was worked on: '
            "give --all-performers for all"
        ]
    cast, count = [armature, *others], blend_files.count_clips(armature)
    # In a .blend, the animator has chosen what plays.
    if path and path.suffix.lower() != ".blend" and count > len(cast):
        shown = takes.current_slot(armature).name
        return cast, [f'Of {count} animations, only "{shown}" was worked on']
    return cast, []


@dataclass(frozen=True, eq=False)
class View:
    """When and where a take plays."""

    timing: Timing
    points: Array

    @classmethod
    def of(cls, take: takes.Take) -> "View":
        poses = forward(take.motion.thinned(FRAMED_POSES))
        return cls(take.timing, poses.tails()[:, 1:].reshape(-1, 3))


def save_blend(armature: Object, view: View, path: Path) -> None:
    """The file opens on the character."""
    importing.cover(view.timing, exactly=True)
    with written_whole(path) as temporary:
        blend_files.save(armature, view.points, temporary)


def save_clip(cast: Sequence[Object], name: str, path: Path) -> None:
    """A .blend with that clip alone. It costs the scene its layout, so it must come last."""
    armature, *partners = cast
    parts = {each: counterpart(name, armature, each) for each in partners}
    blend_files.keep_only({armature: name, **parts})
    save_blend(armature, View.of(takes.current_take(armature)), path)
