"""What can be chosen about the feet."""

from dataclasses import dataclass
from enum import Enum


class Travel(Enum):
    """What is done with the captured travel."""

    AUTO = "Auto"  # only as a setting: whichever the feet call for
    KEPT = "Kept"
    SCALED = "Scaled"
    STEADIED = "Steadied"
    FROM_STEPS = "From Steps"


@dataclass(frozen=True)
class GroundSettings:
    travel: Travel = Travel.AUTO  # or KEPT, as on a skateboard; or FROM_STEPS
    level: bool = True  # whether a tilted capture is set upright
    close_jumps: bool = True  # whether jumps and teleports of the root are closed
    soles: bool = True  # whether the legs may bend to lay the soles on the floor


@dataclass(frozen=True)
class LockSettings:
    strength: float = 1.0  # from 0, which changes nothing, to 1, at which planted feet stand still
    travel: Travel = Travel.AUTO  # or KEPT, or FROM_STEPS
