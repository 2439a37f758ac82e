"""What can be chosen about root motion."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Carried:
    """What goes to the root. The rest stays on the hips."""

    forward: bool = True
    sideways: bool = True
    height: bool = False  # of jumps and stairs, but not the bounce of a gait
    turning: bool = True
