"""Retargeting several performers, who keep their distances and their touches."""

from collections.abc import Sequence
from dataclasses import replace

from bpy.types import Object

from ...algorithms.body.loose import rehung
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.performance.figures import Performer
from ...algorithms.performance.together import keep_together
from ...scene import takes
from ...scene.units import length_text
from ..job import Commit, Job, Outcome
from ..performance import casts
from ..performance.steps import lost_touch, naming
from .retarget import Casting, Settings


def retarget_together(
    parts: Sequence[tuple[Object, Object, Settings]], others: Sequence[Object]
) -> Job[Outcome]:
    """Each part is a source and its character. The `others` stay as they are."""
    targets = [target for _, target, _ in parts]
    if len(set(targets)) < len(targets):
        raise UserError("Two performers have the same character: choose another for one of them")
    if any(settings.near for _, _, settings in parts):
        raise UserError("Hands Near works on one performer at a time: clear it, or select only one")
    castings = [Casting.read(*part) for part in parts]
    staying = [takes.finished_take(each) for each in others]
    casts.check_clocks([*(each.take for each in castings), *staying])

    def compute(progress: Progress) -> Commit[Outcome]:
        solved, count = [], len(castings)
        for index, each in enumerate(castings):
            with naming(each.names[0]):
                solved.append(
                    each.solve(stage(progress, 0.5 * index / count, 0.5 * (index + 1) / count))
                )
        fixed = [Performer.of(take.motion, take.anatomy) for take in staying if take.anatomy.legs]
        before = [Performer.of(each.take.motion, each.take.anatomy) for each in castings]
        after = [Performer(s.body, rehung(s.result.motion, s.body.skeleton)) for s in solved]
        held = [False] * count + [True] * len(fixed)
        kept = keep_together(before + fixed, after + fixed, held, True, stage(progress, 0.5, 0.95))
        commits = [
            casting.writing(
                replace(s, result=replace(s.result, motion=rehung(m, s.result.motion.skeleton)))
            )
            for casting, s, m in zip(castings, solved, kept.motions, strict=False)
        ]

        def commit() -> Outcome:
            outcome = casts.committed(targets, lambda at: commits[at](), casts.new_seats(targets))
            missed = lost_touch(kept.miss, kept.missed_at, castings[0].take, length_text)
            message = f"{outcome.message}. They keep {'in touch' if kept.touched else 'together'}"
            return Outcome(message, outcome.warnings + missed)

        return commit

    return Job(compute)
