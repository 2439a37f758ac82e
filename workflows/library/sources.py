"""A stretch of an action or of a file, as the current take's rig would perform it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from ...algorithms.body import transfer
from ...algorithms.body.anatomy import Anatomy
from ...algorithms.editing.mirror import mirror
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.model import Motion
from ...algorithms.motion.resampling import resample
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retargeting.retarget import performed_like
from ...scene import importing, takes
from ...scene.takes import Take
from ..captures import check_file
from ..readers import is_ours
from .folders import read_ours

MARGIN = 1.0  # seconds around a stretch that are retargeted with it, so that its steps are whole


@dataclass(frozen=True)
class Source:
    action: str
    file: str = ""  # in place of an action
    span: tuple[float, float] | None = None  # seconds from its first frame
    mirrored: bool = False

    @property
    def name(self) -> str:
        return self.action or Path(self.file).stem


def borrowed(path: Path) -> tuple[Motion, Anatomy]:
    """An FBX or glTF file's take. The scene is left as it was."""
    check_file(path)
    undo = importing.undoing()[1]
    try:
        take = takes.current_take(importing.import_with_blender(path, life_size=True))
        return take.motion, take.anatomy
    finally:
        undo()


def read_source(take: Take, source: Source) -> Callable[[Progress], Motion]:
    """Reads it now. The function that it gives fits it to the take, and needs no Blender."""
    if not (source.action or source.file):
        raise UserError("No source is chosen: choose the action that the part comes from")
    path, clip, found = Path(source.file), None, None
    if source.action:
        clip = takes.read_action(take.armature, source.action)
    elif is_ours(path):
        check_file(path)
    else:
        found = borrowed(path)

    def fit(progress: Progress) -> Motion:
        motion, anatomy = (
            (clip.motion, clip.anatomy)
            if clip
            else found or read_ours(path, stage(progress, 0, 0.4))
        )
        start, end = source.span or (0, motion.duration)
        if not (start < min(end, motion.duration) and end > 0):
            raise UserError(f'The range lies outside "{source.name}": choose frames inside it')
        first = max(round((start - MARGIN) * motion.rate), 0)
        start, end = start - first / motion.rate, end - first / motion.rate
        motion = motion.cut(first, first + round((end + MARGIN) * motion.rate) + 1)
        motion = resample(mirror(motion, anatomy) if source.mirrored else motion, take.timing.rate)
        if clip and takes.same_rig(clip.rig, take.rig):
            pass
        elif transfer.hierarchy(motion.skeleton) == transfer.hierarchy(take.rig.skeleton):
            motion = transfer.fit(motion, take.motion)
        else:
            told = stage(progress, 0.5, 1)
            motion = performed_like(motion, anatomy, take.motion, take.roles, told)
        first = min(max(round(start * motion.rate), 0), len(motion) - 2)
        stop = max(round(end * motion.rate) + 1, first + 2)
        return replace(motion.cut(first, stop), start=0.0)

    return fit
