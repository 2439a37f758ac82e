"""Auto: the repairs that a take's diagnosis calls for."""

from dataclasses import asdict

from ..algorithms.diagnosis.diagnose import Diagnosis
from .drafts import Draft
from .settings import JobSettings
from .steps import STEPS
from .steps.restore import bones_moved
from .steps.step import leg_bones

ON_THE_FEET = frozenset({"ground", "lock_feet"})


def called_for(
    draft: Draft, diagnosis: Diagnosis, settings: JobSettings
) -> tuple[frozenset[str], tuple[str, ...]]:
    """The names of the steps, and warnings for those that cannot run on this rig.

    A step whose own settings the user has changed is wanted too.
    """
    wanted = {name for name, is_needed in asdict(diagnosis.needs).items() if is_needed}
    wanted |= {"smooth"} if _is_adjusted("smooth", settings) else set()
    take = draft.take
    bones = [*take.rig.skeleton.chain(take.anatomy.hips), *leg_bones(take)]
    held = draft.scene.held(take.rig.skeleton.names[bone] for bone in bones)
    if draft.scene.held(take.rig.skeleton.names[bone] for bone in bones_moved(take)):
        wanted -= {"restore"}
    if held and wanted & ON_THE_FEET:
        wanted -= ON_THE_FEET
        return frozenset(wanted), (
            f'The feet are left as they are: a constraint or driver moves "{held[0]}".',
        )
    return frozenset(wanted), ()


def _is_adjusted(name: str, settings: JobSettings) -> bool:
    chosen, options = settings.of_step(name), STEPS[name].options
    telling = [key for key in options if "frame" not in key and key != "shape_keys"]
    return any(chosen[key] != options[key].default for key in telling)
