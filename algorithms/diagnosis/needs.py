"""Which repairs a take calls for. Each is tried on what the one before would leave."""

from dataclasses import dataclass

from ..body.anatomy import Anatomy
from ..feet.contacts import Contacts
from ..feet.floor import Floor
from ..feet.grounding import ground
from ..feet.lock import lock_feet
from ..feet.soles import Skin
from ..feet.travel import Travel
from ..motion import gaps
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..restoring.restore import restore
from ..smoothing.smoother import smooth
from .feet import CLEARLY, OFF_FLOOR
from .movement import how_far_moved

STILL = 0.01  # sizes a second, up to which planted feet are left; 1.2 cm on an adult
GENTLE = 0.004  # sizes by which a sound capture may be moved on average; 5 mm on an adult
FAULTY = 2 * GENTLE  # by which the other repairs have moved a capture that is not sound


@dataclass(frozen=True)
class Needs:
    smooth: bool
    ground: bool = False
    lock_feet: bool = False
    restore: bool = False


def find_needs(
    raw: Motion,
    unkeyed: Array | None,
    smoothed: Motion | None,
    jitters: bool,
    anatomy: Anatomy,
    contacts: Contacts | None,
    floor: Floor,
    skin: Skin | None,
) -> Needs:
    """`smoothed` is None if the take needs no smoothing."""
    motion, restored = gaps.bridged(raw), restore(raw, anatomy, unkeyed=unkeyed)
    if restored.is_changed:
        smoothed = None if smoothed is None else smooth(restored.motion, anatomy).motion
    smooths, given = smoothed is not None, restored.motion if smoothed is None else smoothed
    if not anatomy.legs:
        return Needs(smooths)
    grounded = ground(given, anatomy, floor=floor, contacts=contacts, skin=skin)
    adrift = grounded.tilt or grounded.drifted or grounded.travel is not Travel.KEPT
    tolerance = grounded.footskate.tolerance
    least = tolerance if skin else min(CLEARLY * tolerance, OFF_FLOOR * anatomy.size)
    grounds = adrift or grounded.laid_soles or grounded.jumps or abs(grounded.offset) > least
    given = grounded.motion if grounds else given

    def apart(one: Motion, other: Motion) -> float:
        return how_far_moved(one, other, anatomy).beyond_shift / anatomy.size

    locks = anatomy.is_biped and grounded.footskate.mean_slide > STILL * anatomy.size
    if locks and not jitters and (so_far := apart(motion, given)) < FAULTY:
        # Where little else is wrong, a slide that takes much to stop is the performer's own.
        locked = lock_feet(given, anatomy, contacts, floor=floor, skin=skin)
        locks = apart(motion if so_far < GENTLE else given, locked) < GENTLE
    return Needs(smooths, bool(grounds), bool(locks), restored.is_changed)
