"""Telling a pop from a quick movement, at rates so low that both last a sample or two.

A jab at 10 samples a second goes out and back as sharply as a glitch does. But it goes where the
joint also goes at other times, and the samples around it are bent too.
"""

import numpy as np

from ..motion import rotations
from ..numerics.arrays import Array, length

LOW_RATE = 20.0  # samples a second, below which a jump and its return are not evidence enough

# Fitted on 150 takes of the CMU database that are not in the benchmarks, thinned to 12 and 8
# samples a second, with and without made-up pops. Roughness is the change of pace around a pop.
NEARBY = 4  # samples on each side
SMALLEST = np.radians(10)
ISOLATED = 12.0  # times the roughness, from which a departure is a pop wherever it leads
UNUSUAL = 3.5  # times the roughness, from which a pose is too far from all the joint's others
FOREIGN = np.radians(40)  # from which it is so in any motion
BRIEF = 0.1  # seconds; for longer, these three grow in proportion, as a limb can get further
WILD = np.radians(75)  # out and back in one sample; so that spikes in boxing are found too


def is_outlier(values: Array, steps: Array, first: int, stop: int, rate: float) -> bool:
    """Whether samples of a track, (frames, 4) rotations or (frames, 3) positions, are no motion.

    `steps` (frames - 1, 3) lead from each sample to the next.
    """
    turning = values.shape[1] == 4

    def apart(a: Array, b: Array) -> Array:
        return rotations.angle_between(a, b) if turning else length(a - b)

    suspects, bridged = values[first:stop], steps.copy()
    novelty = apart(np.delete(values, slice(first, stop), axis=0)[:, None], suspects).min()
    is_inside = first > 0 and stop < len(values)
    if is_inside:
        before, after = values[first - 1], values[stop]
        fractions = np.arange(1, len(suspects) + 1) / (len(suspects) + 1)
        if turning:
            way = rotations.to_rotvec(rotations.multiply(after, rotations.inverse(before)))
            line = rotations.slerp(before, after, fractions)
        else:
            way = after - before
            line = before + fractions[:, None] * way
        bridged[first - 1 : stop] = way / (len(suspects) + 1)
        departure = apart(line, suspects).min()
    elif first:
        bridged[first - 1 :] = steps[first - 2]
        departure = length(steps[first - 1] - steps[first - 2])
    else:
        bridged[:stop] = steps[stop]
        departure = length(steps[stop - 1] - steps[stop])
    changes = length(np.diff(bridged[max(first - 1 - NEARBY, 0) : stop + NEARBY], axis=0))
    roughness = np.sqrt(np.mean(changes**2))
    slack = max((stop - first) / rate / BRIEF, 1.0) if stop - first > 1 else 1.0
    # At an end, a movement that is only beginning has no rough samples around it.
    is_isolated = is_inside and departure > slack * ISOLATED * roughness
    unusual = UNUSUAL * roughness if is_inside else ISOLATED * roughness
    is_novel = min(novelty, departure) > slack * min(unusual, FOREIGN)
    is_wild = is_inside and stop - first == 1 and departure > WILD and novelty > SMALLEST
    return bool(departure > SMALLEST and (is_isolated or is_novel or is_wild))
