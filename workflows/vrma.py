"""What Export needs for a .vrma file."""

from collections.abc import Callable
from pathlib import Path

from bpy.types import Object

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.progress import Progress
from ..scene import records, takes
from ..scene.controls import mechanism_of
from ..scene.takes import Take
from ..scene.units import length_text

SUFFIX = ".vrma"
NOTICED = 0.05  # legs: 4 cm on an adult, which is more than avatars differ from each other
OFF_THE_FLOOR = 0.15  # sizes


def body_take(armature: Object, clip: str | None) -> Take | None:
    """Of a control rig, whose controls would confuse the roles. None for a plain skeleton."""
    if not mechanism_of(rig := takes.live_rig(armature)):
        return None
    return takes.read_clip(armature, clip, rig) if clip else takes.finished_take(armature, rig=rig)


def writer(
    armature: Object, unit: float
) -> Callable[[str, Motion, Path, Progress], tuple[str, ...]]:
    """The function writes a clip without Blender, and gives the warnings. `unit` is in metres."""
    roles, skinned = takes.hints(armature, takes.live_rig(armature))
    bones = records.HUMANOID.get(armature) or {}

    def write(name: str, motion: Motion, path: Path, progress: Progress) -> tuple[str, ...]:
        from ..algorithms.formats.vrm.writing import to_bytes
        from ..algorithms.retargeting.humanoid import to_humanoid

        anatomy = find_anatomy(motion, roles, skinned=skinned)
        humanoid = to_humanoid(motion, anatomy, bones, unit)
        progress(0.8)
        path.write_bytes(to_bytes(humanoid.motion, name))
        warnings = anatomy.warnings()
        if humanoid.miss > NOTICED:
            warnings += (
                f'VRMA has no bones that stretch or slide, so "{humanoid.worst}" of "{name}" is up '
                f"to {humanoid.miss:.0%} of a leg from its place",
            )
        if abs(anatomy.floor) > OFF_THE_FLOOR * anatomy.size:
            warnings += (
                f'The floor of "{name}" is at {length_text(anatomy.floor, unit)}, and an '
                "avatar's at 0: run Ground first",
            )
        return warnings

    return write
