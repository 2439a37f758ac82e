"""glTF's tree of nodes, at rest and as an animation moves it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...motion import limits, rotations
from ...motion.model import Motion, Skeleton
from ...numerics.arrays import Array, length, unit
from .glb import Glb, item

PATHS = ("rotation", "translation", "scale")  # in the order of `Motion.arrays`
RATES = (30, 60, 24, 25, 50, 90, 100, 120)  # on whose frames keys that were thinned out may lie
SLOWEST, FASTEST = 10, 1000  # frames a second of even keys that are a capture's samples
LOST = 1e6


@dataclass(frozen=True, eq=False)
class Curve:
    node: int
    path: str
    times: Array
    values: Array  # (keys, width), quaternions w first; three rows a key for a spline
    interpolation: str

    @classmethod
    def read(cls, glb: Glb, target: Mapping[str, Any], sampler: Mapping[str, Any]) -> "Curve":
        times, values = glb.values(sampler["input"])[:, 0], glb.values(sampler["output"])
        how, is_turn = sampler.get("interpolation", "LINEAR"), target["path"] == "rotation"
        rows = {"LINEAR": 1, "STEP": 1, "CUBICSPLINE": 3}[how] * len(times)
        is_sound = np.isfinite(times).all() and (np.diff(times) >= 0).all()
        if not (is_sound and values.shape == (rows, 3 + is_turn) and np.abs(values).max() < LOST):
            raise ValueError
        return cls(target["node"], target["path"], times, np.roll(values, is_turn, axis=1), how)

    def at(self, times: Array) -> Array:
        """As glTF defines it, with the ends held."""
        last = len(self.times) - 1
        # Single precision puts a key a little after its frame.
        before = np.clip(np.searchsorted(self.times, times + 1e-4, "right") - 1, 0, last)
        after = np.minimum(before + 1, last)
        span = (self.times[after] - self.times[before])[:, None]
        t = np.clip((times - self.times[before])[:, None] / np.maximum(span, 1e-9), 0, 1)
        if self.interpolation == "CUBICSPLINE":
            arriving, values, leaving = (self.values[row::3] for row in range(3))
            slopes = span * t * (1 - t) * ((1 - t) * leaving[before] - t * arriving[after])
            return values[before] + t * t * (3 - 2 * t) * (values[after] - values[before]) + slopes
        start, end = self.values[before], self.values[after]
        if self.interpolation == "STEP":
            return start
        if self.path == "rotation":
            return rotations.slerp(unit(start), unit(end), t[:, 0])
        return start + t * (end - start)


def clock(curves: list[Curve]) -> tuple[float, float, float]:
    """The first time, the last, and the rate at which no key is lost."""
    first, last = min(c.times[0] for c in curves), max(c.times[-1] for c in curves)
    densest = max((curve.times for curve in curves), key=len)
    steps = np.diff(densest)
    if len(steps) > 1 and 0 < steps.max() < 1.1 * steps.min():
        rate = len(steps) / (densest[-1] - densest[0])
        if SLOWEST * 0.999 < rate < FASTEST:
            known = min(round(rate), round(rate * 1.001) / 1.001, key=lambda r: abs(r - rate))
            return first, last, float(known if abs(known / rate - 1) < 2e-4 else rate)
    for rate in RATES:
        frames = (densest - first) * rate
        if np.abs(frames - frames.round()).max() < 0.02:
            return first, last, float(rate)
    return first, last, 60.0


def parents_of(nodes: list[Any]) -> dict[int, int]:
    pairs = [(child, n) for n, node in enumerate(nodes) for child in node.get("children", ())]
    if len(parents := dict(pairs)) < len(pairs):
        raise ValueError
    return parents


def at_rest(nodes: list[Any], wanted: Iterable[int], name: str) -> tuple[Motion, dict[int, int]]:
    """The wanted nodes and all above them, with their transforms as one pose; and their bones."""
    parents, bones = parents_of(nodes), dict[int, int]()
    for node in wanted:
        chain = [node]
        while chain[-1] in parents and chain[-1] not in bones:
            if parents[chain[-1]] in chain:
                raise ValueError
            chain.append(parents[chain[-1]])
            limits.NESTING.check(len(chain), name)
        for each in reversed(chain):
            bones.setdefault(each, len(bones) + 1)
    above, zeros = [bones.get(parents.get(n, -1), 0) - 1 for n in bones], np.zeros((len(bones), 3))
    pose = Motion.at_rest(Skeleton.from_bones([*map(str, bones)], above, zeros, zeros)).map(
        np.array
    )
    for node, bone in bones.items():
        for values, own in zip(pose.arrays(), transform_of(item(nodes, node)), strict=True):
            values[0, bone] = own
    return pose, bones


def transform_of(node: Mapping[str, Any]) -> tuple[Array, Array, Array]:
    """Its rotation, translation and scale."""
    if "matrix" in node:
        columns = np.array(node["matrix"], float).reshape(4, 4)[:, :3]
        scale = length(columns[:3])
        parts = rotations.from_matrix(columns[:3].T / scale), columns[3], scale
    else:
        turn = np.roll(np.array(node.get("rotation", (0, 0, 0, 1)), float).reshape(4), 1)
        shift = np.array(node.get("translation", (0, 0, 0)), float).reshape(3)
        parts = turn / length(turn), shift, np.array(node.get("scale", (1, 1, 1)), float).reshape(3)
    if not np.abs(np.concatenate(parts)).max() < LOST:
        raise ValueError
    return parts
