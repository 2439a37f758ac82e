"""Baking a verb: example clips, mixed as its adverbs' sliders say."""

from __future__ import annotations

import math
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...algorithms.editing.adverbs import AdverbSpace
from ...algorithms.editing.blend import Course, Family
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import FRAMES
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, stage
from ...scene import keys, takes
from ...scene.takes import Take
from ...scene.timing import scene_fps
from ..job import Commit, Job, Outcome
from .blending import doubts, gather, ready

LONGEST_EXAMPLE = 60.0  # seconds; a preview may have to align the examples while the window waits


@dataclass(frozen=True, eq=False)
class Verb:
    name: str
    examples: tuple[str, ...]  # the names of actions; the first gives the place and the steps
    places: Array  # (examples, adverbs)
    values: tuple[float, ...]  # where each adverb's slider is now
    curves: tuple[FCurve | None, ...]  # each slider's keys

    def space(self) -> AdverbSpace:
        return AdverbSpace.fit(self.places, self.examples)

    def read(self, armature: Object) -> list[Take]:
        sources = [takes.read_clip(armature, name) for name in self.examples]
        for take in sources:
            if take.timing.duration > LONGEST_EXAMPLE:
                raise UserError(
                    f'The example "{take.name}" is longer than {LONGEST_EXAMPLE:g} s: trim it, or '
                    "make a loop of it"
                )
        return sources

    def weights(self, rate: float) -> Array:
        """(examples,), or with keyed sliders (examples, samples) over the scene's frames."""
        if not any(self.curves):
            return self.space().weights(np.array(self.values))
        scene, step = bpy.context.scene, scene_fps() / rate
        count = max(math.ceil((scene.frame_end - scene.frame_start) / step - 1e-6), 1) + 1
        FRAMES.check(count, "The scene's frame range")
        frames = scene.frame_start + step * np.arange(count)
        places = [
            keys.evaluate(curve, frames) if curve else np.full(count, value)
            for value, curve in zip(self.values, self.curves, strict=True)
        ]
        return self.space().weights(np.column_stack(places)).T


def course_of(family: Family, weights: Array) -> Course:
    return family.steady(weights) if weights.ndim == 1 else family.varying(weights)


def highest_rate(sources: list[Take]) -> float:
    return max((take.timing.rate for take in sources), default=1.0)


def bake(armature: Object, verb: Verb) -> Job[Outcome]:
    """From the scene's first frame: once through, or with keyed sliders up to its last."""
    sources = verb.read(armature)
    weights = verb.weights(highest_rate(sources))
    first, fps = bpy.context.scene.frame_start, scene_fps()

    def compute(progress: Progress) -> Commit[Outcome]:
        family = gather(sources, stage(progress, 0, 0.6))
        as_loop = family.is_cyclic and weights.ndim == 1
        mix = family.perform(course_of(family, weights), as_loop, stage(progress, 0.6, 1))
        result = ready(sources[0], mix, first, fps)

        def commit() -> Outcome:
            warnings = result.write(verb.name or "Verb") + doubts(family, sources[0])
            if weights.ndim == 2 and len(mix.motion) < weights.shape[1]:
                warnings += ("The examples end before the scene does: use loops to go on",)
            return Outcome(f'Baked "{verb.name}", {result.timing.duration:.2f} s', warnings)

        return commit

    return Job(compute)
