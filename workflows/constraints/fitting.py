"""What the steps that fit a take to the scene share."""

from collections.abc import Sequence

from ..steps.step import Given

MET = 0.005  # sizes of miss, up to which nothing is said


def require_free(given: Given, bones: Sequence[int]) -> None:
    """The legs count too, since they keep the feet planted."""
    ends = [*bones, *(leg.lower for leg in given.take.anatomy.legs)]
    given.require_free(above for bone in ends for above in given.take.rig.skeleton.chain(bone))


def doubts(
    given: Given, misses: Sequence[tuple[str, float, float]], slip: float
) -> tuple[str, ...]:
    """`misses` holds a label, a distance and a frame for each."""
    met, length = MET * given.take.anatomy.size, given.scene.length
    return tuple(
        f"{label} is out of reach: it misses by {length(distance)} at frame {frame:.0f}."
        for label, distance, frame in misses
        if distance > met
    ) + (f"A planted foot is dragged by {length(slip)}.",) * int(slip > 2 * met)
