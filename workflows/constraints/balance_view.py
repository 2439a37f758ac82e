"""The playing take's balance, for the viewport. No redraw may have Blender play a rig."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object

from ...algorithms.feet.foot_constraints import stances
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward
from ...algorithms.motion.model import OBJECT
from ...algorithms.numerics.arrays import Array
from ...algorithms.physics.world import World
from ...scene import caches, takes
from ...scene.takes import Take

if TYPE_CHECKING:
    from ...algorithms.physics.balance import Balance
    from ...algorithms.physics.dynamics import Body

BLOCK, MARGIN = 4.0, 3.0  # seconds that are measured at once, and on each side of those


@caches.recent(caches.Until.EDIT, 1)
def _take(armature: Object, playing: object) -> Take | str:
    """Or why there is none to show. `playing` tells one take from another."""
    try:
        if (rig := takes.live_rig(armature)) is not rig.keyed:
            return "Balance is not drawn on a control rig, or under a moving parent"
        take = takes.finished_take(armature, rig=rig)
        return take if take.anatomy.is_biped else "Balance is drawn for a body on two legs"
    except UserError as error:
        return str(error)


def _playing(armature: Object) -> Take | str:
    return _take(armature, takes.current_slot(armature))


def why_not(armature: Object) -> str:
    return found if isinstance(found := _playing(armature), str) else ""


@caches.recent(caches.Until.EDIT, 8)
def _measured(take: Take, block: int, world: World) -> tuple[int, Balance, Body]:
    """From the sample that comes first."""
    from ...algorithms.physics.performer import Performer

    first, stop = take.timing.samples_between(block * BLOCK - MARGIN, (block + 1) * BLOCK + MARGIN)
    part, anatomy = take.motion.cut(first, stop), take.anatomy
    if take.contacts:
        planted = take.contacts.stances(take.motion)[first:stop]
    else:
        planted = stances(part, anatomy, None)
    performer = Performer.of(part, anatomy, planted, world)
    return first, performer.measured(part, planted), performer.body


def lines(armature: Object, frame: float, world: World) -> list[tuple[str, Array]]:
    """Points (count, 3) in the world, by the names of `diagram.Line`."""
    from ...algorithms.physics.diagram import diagram

    if isinstance(take := _playing(armature), str):
        return []
    at = round(take.timing.seconds_at(frame) * take.timing.rate)
    if not 0 <= at < take.timing.count:
        return []
    first, balance, body = _measured(take, int(at / take.timing.rate / BLOCK), world)
    # The object may have been moved since the take was read.
    then, now = forward(take.motion.cut(at, at + 1)), np.array(armature.matrix_world)
    turn = now[:3, :3] @ np.linalg.pinv(then.axes[0, OBJECT])
    return [
        (line.name, (points - then.heads[0, OBJECT]) @ turn.T + now[:3, 3])
        for line, points in diagram(balance, body, at - first)
    ]
