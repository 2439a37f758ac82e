"""Mixing any clips by weight."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...algorithms.blending.sequence import Clip
from ...algorithms.editing import blend as mixing
from ...algorithms.editing.blend import Blended, Family
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress, stage
from ...scene import takes
from ...scene.takes import Take
from ...scene.timing import Timing
from ..job import Commit, Job, Outcome, counted
from .saving import Retimed, clip_of, overruled_legs, quoted


def blend(armature: Object, clips: Sequence[tuple[str, float]], align: bool = True) -> Job[Outcome]:
    """Names and weights. The heaviest clip leads: it gives the place and the number of steps."""
    if not clips:
        raise UserError("There is nothing to blend: add clips to the list")
    weights = mixing.normalised([weight for _, weight in clips])
    sources = {name: takes.read_clip(armature, name) for name, _ in clips}
    order = [number for number in np.argsort(-weights, kind="stable") if weights[number]]
    used = [sources[clips[number][0]] for number in order]
    lead = used[0]

    def compute(progress: Progress) -> Commit[Outcome]:
        family = gather(used, stage(progress, 0, 0.7), align)
        mix = mixing.blend(family, weights[order], stage(progress, 0.7, 1))
        result = ready(lead, mix, lead.timing.first, lead.timing.fps)

        def commit() -> Outcome:
            warnings = result.write(f"{lead.name} blend") + doubts(family, lead)
            message = f"Blended {counted(len(used), 'clip')}, {result.timing.duration:.2f} s"
            return Outcome(message, warnings)

        return commit

    return Job(compute)


def gather(sources: Sequence[Take], progress: Progress, align: bool = True) -> Family:
    clips: dict[Take, Clip] = {}
    for take in sources:
        progress(0.2 * len(clips) / len(sources))
        clips[take] = clips.get(take) or clip_of(take)
    return mixing.gather([clips[take] for take in sources], align, stage(progress, 0.2, 1))


def ready(lead: Take, mix: Blended, first: float, fps: float) -> Retimed:
    timing = Timing(first, fps / mix.motion.rate, len(mix.motion), fps)
    return Retimed.of(lead, mix.motion, mix.times, timing, mix.planted)


def doubts(family: Family, lead: Take) -> tuple[str, ...]:
    found = []
    if family.unlike:
        found.append(
            f'{quoted(family.unlike)} could not be aligned well with "{lead.name}", so check the '
            "result: takes of the same action blend best"
        )
    if family.shortened:
        found.append(
            f"Only the longest part between hard cuts of {quoted(family.shortened)} is used"
        )
    return (*lead.role_warnings(), *found, *overruled_legs(lead))
