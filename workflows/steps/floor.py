"""The floor and the soles, as the steps that deal with feet read them from the scene."""

from typing import TYPE_CHECKING

from ...algorithms.feet import floor
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ..options import DISTANCE, Option
from .step import Settings

if TYPE_CHECKING:
    from ...algorithms.feet.soles import Underfoot
    from ...scene.takes import Take


OPTIONS = {
    "floor_height": Option(
        "Floor Height", "The height of the floor in the world", 0.0, look=DISTANCE, shared=True
    ),
    "floor": Option(
        "Floor",
        "An object to stand on, such as terrain or stairs. It overrules the height",
        "",
        names="objects",
        of_one_take=True,
        shared=True,
    ),
}


def read(take: "Take", settings: Settings) -> "Underfoot":
    from ...scene import soles, surroundings

    triangles = None
    if name := settings["floor"]:
        if not (
            found := surroundings.shapes([surroundings.named("object", name, "floor")], f'"{name}"')
        ):
            raise UserError(f'The floor "{name}" has no faces: choose a mesh')
        triangles = np.vstack(found)
    if not np.isfinite(settings["floor_height"]):
        raise UserError("The floor's height is not a number: give one, such as 0")
    return floor.Floor(settings["floor_height"], triangles), soles.read_skin(
        take.armature, take.rig, take.anatomy
    )
