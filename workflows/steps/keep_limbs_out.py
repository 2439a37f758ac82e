"""Keep Limbs Out: arms that stay out of the trunk, and legs out of each other."""

from typing import TYPE_CHECKING

from ...algorithms.feet import contacts
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from .step import Given, Made, Settings, Step

if TYPE_CHECKING:
    from ...algorithms.feet.soles import Skin
    from ...scene.takes import Take


def _read(take: "Take", settings: Settings) -> "Skin | None":
    from ...scene.soles import read_skin

    return read_skin(take.armature, take.rig, take.anatomy, whole=True)


def still_inside(take: "Take", sample: int | None) -> tuple[str, ...]:
    if sample is None:
        return ()
    return (
        f"A limb finds no room outside the body, as at frame {take.timing.frames()[sample]:.0f}",
    )


def _apply(given: Given, settings: Settings, progress: Progress) -> Made:
    from ...algorithms.retargeting.clearance import keep_clear

    take, anatomy = given.take, given.take.anatomy
    if not anatomy.arms or not anatomy.legs:
        raise UserError("No two arms and two legs were found: choose them under Bone Roles")
    given.require_free(
        b for limb in (*anatomy.arms, *anatomy.legs) for b in (limb.upper, limb.lower)
    )
    planted = (take.contacts or contacts.find_contacts(take.motion, anatomy)).stances(take.motion)
    cleared = keep_clear(take.motion, anatomy, given.read, planted, progress=progress)
    note = "no limb is in the body"
    if deepest := cleared.before.max():
        note = f"limbs moved out of the body, from {given.scene.length(deepest)} deep"
    return Made(cleared.motion, note, still_inside(take, cleared.stuck(anatomy)))


STEP = Step(
    "keep_limbs_out",
    "Keep Limbs Out",
    "Keep the arms out of the body and the legs out of each other, by the mesh if there is one",
    "MOD_PHYSICS",
    "clear",
    _apply,
    read=_read,
    cost=4.0,
)
