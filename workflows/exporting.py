"""Writing what plays to a file."""

from pathlib import Path

from bpy.types import Object

from ..algorithms.bvh import writing
from ..algorithms.bvh.exporting import to_bvh
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.progress import Progress
from ..scene import records, takes
from .job import Commit, Job, Outcome


def export(armature: Object, path: Path) -> Job[Outcome]:
    if path.suffix.lower() != ".bvh":
        raise UserError(f"{path.name} has no known format: end the name in .bvh")
    take = takes.current_take(armature)
    header = records.BVH_HEADER.get(armature.data)

    def compute(progress: Progress) -> Commit[Outcome]:
        writing.write(to_bvh(take.motion, header), path)
        return lambda: Outcome(f"Wrote {path.name}")

    return Job(compute)
