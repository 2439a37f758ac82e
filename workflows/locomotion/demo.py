"""Generated examples, so that any character can walk and run without a capture."""

from dataclasses import dataclass

from bpy.types import Object

from ...algorithms.body import transfer
from ...algorithms.body.anatomy import find_anatomy
from ...algorithms.demo.take import locomotion_examples
from ...algorithms.motion import gaps
from ...algorithms.motion.model import OBJECT
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retargeting.retarget import performed_like
from ...scene import records, takes, writing
from ...scene.timing import Timing, scene_fps
from ..job import Commit, Job, Outcome, counted


@dataclass(frozen=True, kw_only=True)
class Generated(Outcome):
    names: tuple[str, ...]


def add_examples(armature: Object) -> Job[Generated]:
    """New actions for this armature. What it plays stays as it is."""
    rig, roles, fps = takes.live_rig(armature), records.ROLES.get(armature) or {}, scene_fps()

    def compute(progress: Progress) -> Commit[Generated]:
        pose, made, examples = gaps.bridged(rig.to_motion({})), {}, locomotion_examples()
        turning = {(bone, "rotation") for bone in range(OBJECT + 1, len(rig.bones))}
        for number, (name, motion) in enumerate(examples.items()):
            told = stage(progress, number / len(examples), (number + 1) / len(examples))
            if transfer.hierarchy(motion.skeleton) == transfer.hierarchy(rig.skeleton):
                fitted = transfer.fit(motion, pose)
            else:
                fitted = performed_like(motion, find_anatomy(motion), pose, roles, told)
            timing = Timing(1.0, fps / motion.rate, len(motion), fps)
            made[f"Demo {name}"] = writing.all_curves(rig, fitted, turning), timing

        def commit() -> Generated:
            slots = [writing.create(armature, rig, name, *each) for name, each in made.items()]
            names = tuple(slot.name for slot in slots)
            missed = tuple(f'"{s.name}": {warning}' for s in slots for warning in s.warnings)
            return Generated(f"Added {counted(len(names), 'example')}", missed, names=names)

        return commit

    return Job(compute)
