"""Between the scorers' takes and our motions, for the smoothing benchmarks."""

from dataclasses import fields, replace
from functools import cached_property
from typing import Any

import bvh
import numpy as np
import playback
import smoothing as scorer

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.formats.bvh.standing import Y_AXIS
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, Skeleton
from ..algorithms.numerics.arrays import Array, unit
from ..algorithms.smoothing.settings import Method, SmoothSettings
from ..algorithms.smoothing.smoother import smooth

Take = Any  # the scorers have no type information


class Truth(bvh.Take):
    """A take whose points, by the scorer's own kinematics, are worked out only once."""

    @cached_property
    def _points(self) -> Array:
        return super().points()

    def points(self) -> Array:
        return self._points


class Candidate(bvh.Take):
    """A take with our faster kinematics. It only picks the stock filter, and scores nothing."""

    def points(self) -> Array:
        return forward(to_motion(replace(self, quats=unit(self.quats)))).heads[:, 1:]


def _recast(take: Take, kind: Any) -> Take:
    return kind(*(getattr(take, field.name) for field in fields(take)))


def truth(take: Take) -> Take:
    return _recast(take, Truth)


def best_stock(clean: Take, noisy: Take) -> Take:
    return truth(scorer.best_stock(clean, _recast(noisy, Candidate))[2])


def to_motion(take: Take) -> Motion:
    joints = range(len(take.names))
    tips = [take.tips[j] if j in take.tips else take.offsets[take.parents.index(j)] for j in joints]
    offsets = np.vstack([np.zeros(3), take.offsets[1:]])
    skeleton = Skeleton.from_bones(take.names, take.parents, offsets, np.array(tips))
    motion = Motion.at_rest(skeleton, take.fps, len(take.root)).map(np.array)
    motion.rotations[:, 1:] = np.roll(take.quats, 1, axis=2)
    motion.translations[:, 1] = take.root
    return motion


def to_take(motion: Motion, like: Take) -> Take:
    quats = np.roll(motion.rotations[:, 1:], -1, axis=2)
    return replace(like, root=motion.translations[:, 1], quats=quats)


def anatomy_of(take: Take) -> Anatomy:
    return find_anatomy(to_motion(take), usual_up=Y_AXIS)


def smoothed(take: Take, method: Method = Method.ADAPTIVE) -> Take:
    result = smooth(to_motion(take), anatomy_of(take), SmoothSettings(method=method))
    return to_take(result.motion, take)


def slide(take: Take, anatomy: Anatomy) -> float:
    feet = [bone - 1 for leg in anatomy.legs for bone in (leg.end, leg.toe) if bone is not None]
    return playback.slide(take.points()[:, feet][..., [0, 2, 1]], take.fps, take.size())


def ratios(clean: Take, noisy: Take, *results: Take) -> list[list[float]]:
    """Each result's position error, angle error and foot slide, over the best stock filter's."""
    stock = best_stock(clean, noisy)
    error = scorer.position_error(clean, stock)
    anatomy = anatomy_of(clean)
    angle, sliding = scorer.angle_error(clean, stock), slide(stock, anatomy)
    return [
        [
            scorer.position_error(clean, result) / error,
            scorer.angle_error(clean, result) / angle,
            slide(result, anatomy) / sliding,
        ]
        for result in map(truth, results)
    ]
