"""One file of a shoot, from an empty scene to the saved .blend."""

from dataclasses import replace
from pathlib import Path

from bpy.types import Object

from ..algorithms.formats.capture import Reading
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress
from ..scene import blend_files, importing, takes
from ..scene.timing import Timing
from . import captures, results
from .files import written_whole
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
        opened = captures.Imported(f"Opened {path.name}", armature=results.ready_armature())
    else:
        opened = captures.import_capture(path, reading).run(progress)
        if not opened.armature:
            raise UserError(" ".join(opened.warnings))
    return replace(opened, warnings=opened.warnings + _passed_over(opened.armature, path))


def _passed_over(armature: Object, path: Path) -> tuple[str, ...]:
    """A job works on one take, which nobody chose from those in the file."""
    if (count := len(blend_files.animated_armatures())) > 1:
        return (f'Of {count} animated armatures, only "{armature.name}" was worked on',)
    # In a .blend, the animator has chosen what plays.
    if path.suffix.lower() != ".blend" and (count := blend_files.count_clips(armature)) > 1:
        return (f'Of {count} animations, only "{takes.current_slot(armature).name}" was worked on',)
    return ()


def save_blend(armature: Object, motion: Motion, timing: Timing, path: Path) -> None:
    """The file opens on the character, whose take has that motion and timing."""
    importing.cover(timing, exactly=True)
    poses = forward(motion.thinned(FRAMED_POSES))
    blend_files.open_on(armature, poses.tails()[:, 1:].reshape(-1, 3))
    with written_whole(path) as temporary:
        blend_files.save(temporary)


def save_clip(armature: Object, name: str, path: Path) -> None:
    """A .blend with that clip alone. It costs the scene its layout, so it must come last."""
    blend_files.keep_only(armature, name)
    clip = takes.current_take(armature)
    save_blend(armature, clip.motion, clip.timing, path)
