"""Whether a repair that has been tried is worth keeping."""

from collections.abc import Callable

from ..body.anatomy import Anatomy
from ..feet.grounding import Grounded
from ..feet.settings import Travel
from ..motion.model import Motion
from .feet import CLEARLY, OFF_FLOOR
from .movement import how_far_moved

STILL = 0.01  # sizes a second, up to which planted feet are left; 1.2 cm on an adult
GENTLE = 0.004  # sizes by which a sound capture may be moved on average; 5 mm on an adult
FAULTY = 2 * GENTLE  # by which the other repairs have moved a capture that is not sound
POSES = 1500  # from which such a mean is taken


def needs_ground(grounded: Grounded, anatomy: Anatomy, has_skin: bool) -> bool:
    adrift = grounded.tilt or grounded.drifted or grounded.travel is not Travel.KEPT
    tolerance = grounded.footskate.tolerance
    least = tolerance if has_skin else min(CLEARLY * tolerance, OFF_FLOOR * anatomy.size)
    return bool(adrift or grounded.laid_soles or grounded.jumps or abs(grounded.offset) > least)


def needs_lock(
    captured: Motion,
    mended: Motion,
    locked: Callable[[], Motion],
    anatomy: Anatomy,
    slide: float,
    jitters: bool,
) -> bool:
    """`slide` is that of the `mended` motion, which is `locked` only where that has to be seen."""

    def apart(one: Motion, other: Motion) -> float:
        moved = how_far_moved(one.thinned(POSES), other.thinned(POSES), anatomy)
        return moved.beyond_shift / anatomy.size

    if not (anatomy.is_biped and slide > STILL * anatomy.size):
        return False
    if jitters or (so_far := apart(captured, mended)) >= FAULTY:
        return True
    # Where little else is wrong, a slide that takes much to stop is the performer's own.
    return apart(captured if so_far < GENTLE else mended, locked()) < GENTLE
