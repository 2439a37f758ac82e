"""The two-level graph of the examples, and the speeds and turns that it covers.

Above are standing, walking, running and the transitions among them: a group's `kind`. Below are
the groups of steps with one string. One group leads to another where their postures agree.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body.anatomy import Anatomy
from ..motion.errors import UserError
from ..numerics.arrays import Array
from . import idling, improvised
from .analysis import Clip
from .choosing import chosen
from .features import Coding, Example
from .groups import Group
from .pieces import GAITS, Gait

STAND, WALK, RUN = Gait
SLOWEST = {WALK: 0.55, RUN: 0.8}  # of the slowest example's speed, that steps can be shortened to
FASTEST = 1.3  # the same for the fastest
STEERING = 0.5  # radians a second by which a step can be bent further than its examples
LEAST_TURNING = 1.0  # radians a second that even straight steps can be bent to
NEAR_SPEED = 0.9  # of a speed, from which an example shows how one turns at that speed
STAND_IN_COST = 5.0  # steps
SHUFFLE = 0.7  # of a slow run's speed
NAMES = {
    (STAND, WALK): "start",
    (WALK, STAND): "stop",
    (WALK, RUN): "change from walk to run",
    (RUN, WALK): "change from run to walk",
}


@dataclass(frozen=True, eq=False)
class Examples:
    """Speeds are in the world's units a second."""

    coding: Coding
    groups: tuple[Group, ...]
    idle: Array | None  # the rows of a quiet stand
    idles: tuple[Array, ...]  # those of the stands in clips that wait

    @property
    def anatomy(self) -> Anatomy:
        return self.coding.anatomy

    @property
    def size(self) -> float:
        return self.anatomy.size

    @cached_property
    def _cycles(self) -> dict[Gait, Array]:
        """Each gait's steps, as rows of speed, rate of turning and length."""
        found = {g: [x.measures for x in self.groups if x.kind == (g, g)] for g in (WALK, RUN)}
        scale = (self.size, 1, self.size)
        return {gait: np.abs(np.vstack(rows)) * scale for gait, rows in found.items() if rows}

    @property
    def gaits(self) -> tuple[Gait, ...]:
        return tuple(self._cycles)

    def captured_speeds(self, gait: Gait | None = None) -> tuple[float, float]:
        speeds = np.concatenate([self._cycles[g][:, 0] for g in ([gait] if gait else self.gaits)])
        return float(speeds.min()), float(speeds.max())

    def speeds(self, gait: Gait | None = None) -> tuple[float, float]:
        """The slowest and the fastest that can be synthesised."""
        return self._slowest[gait or self.gaits[0]], self.captured_speeds(gait)[1] * FASTEST

    @cached_property
    def _slowest(self) -> dict[Gait, float]:
        """The very slowest steps are those of starts and stops, and do not repeat well."""
        return {
            gait: float(np.percentile(steps[:, 0], 5)) * SLOWEST[gait]
            for gait, steps in self._cycles.items()
        }

    def usual_speed(self, gait: Gait) -> float:
        """The median by distance, so that a few shuffles count for little."""
        speeds, _, lengths = self._cycles[gait][np.argsort(self._cycles[gait][:, 0])].T
        return float(np.interp(lengths.sum() / 2, np.cumsum(lengths) - lengths / 2, speeds))

    @cached_property
    def running_from(self) -> float:
        """The speed above which one runs."""
        if len(self.gaits) == 1:
            return np.inf if WALK in self.gaits else 0.0
        walk, run = self.captured_speeds(WALK)[1], np.percentile(self._cycles[RUN][:, 0], 25)
        return float(min(max((walk + run) / 2, walk), walk * FASTEST))

    def turning(self, speed: Array | float, gait: Gait | None = None) -> Array:
        """The fastest turn at each speed, in radians a second."""
        if gait is None:
            walking, running = (self.turning(speed, self.gaits[end]) for end in (0, -1))
            return np.where(speed > self.running_from, running, walking)
        speeds, turns, _ = self._cycles[gait][np.argsort(self._cycles[gait][:, 0])].T
        from_here = np.maximum.accumulate(turns[::-1])[::-1]
        shown = np.interp(NEAR_SPEED * np.asarray(speed), speeds, from_here)
        return np.maximum(shown + STEERING, LEAST_TURNING)

    def cycle(self, gait: Gait) -> Group:
        return next(group for group in self.groups if group.kind == (gait, gait))

    @cached_property
    def _costs(self) -> dict[Group, float]:
        """In steps. A shuffle that happens to leave the ground is a poor way into a run."""
        costs = {group: STAND_IN_COST if group.is_improvised else 1.0 for group in self.groups}
        if RUN in self.gaits:
            slow = SHUFFLE * np.percentile(self._cycles[RUN][:, 0], 10) / self.size
            for group in self.groups:
                if group.kind[0] is not RUN and group.kind[1] is RUN and group.exit_speed < slow:
                    costs[group] += 2 * STAND_IN_COST
        return costs

    @cached_property
    def _hops(self) -> dict[tuple[str, Gait], float]:
        """The cost of the way from each posture to each gait. Stand-ins are a last resort."""
        hops = {(p, gait): 0 if GAITS[p] is gait else np.inf for p in GAITS for gait in Gait}
        for _ in GAITS:
            for group in self.groups:
                for gait in Gait:
                    way = self._costs[group] + hops[group.exit, gait]
                    hops[group.entry, gait] = min(hops[group.entry, gait], way)
        return hops

    def onward(self, posture: str, gait: Gait) -> list[Group]:
        """The groups that lead from a posture to the gait most directly."""
        leaving = [group for group in self.groups if group.entry == posture]
        costs = {group: self._costs[group] + self._hops[group.exit, gait] for group in leaving}
        return [group for group, cost in costs.items() if cost == min(costs.values())]

    def way_to(self, posture: str, gait: Gait) -> list[Group]:
        way = []
        while GAITS[posture] is not gait:
            way.append(max(self.onward(posture, gait), key=lambda group: len(group.examples)))
            posture = way[-1].exit
        return way


def build(clips: Sequence[Clip], anatomy: Anatomy) -> Examples:
    if not any(p.kind[0] is p.kind[1] for clip in clips for p in clip.cutting.pieces):
        raise UserError(
            "No whole walking or running step was found in the examples: "
            "add a clip in which the character takes at least three steps forwards"
        )
    coding = Coding.of(sorted(clips, key=lambda clip: not clip.cutting.pieces), anatomy)
    groups = _grouped(chosen(coding, clips))
    groups += _stand_ins(coding, groups)
    return Examples(coding, tuple(groups), idling.quiet(coding, clips), idling.idles(coding, clips))


def _grouped(examples: list[Example], is_improvised: bool = False) -> list[Group]:
    by_string = defaultdict(list)
    for example in examples:
        by_string[example.piece.string].append(example)
    return [Group(tuple(each), is_improvised) for _, each in sorted(by_string.items())]


def _stand_ins(coding: Coding, groups: list[Group]) -> list[Group]:
    kinds, named = {group.kind for group in groups}, {group.string: group for group in groups}
    runs = [example for group in groups if group.kind == (RUN, RUN) for example in group.examples]
    halves = _grouped([half for run in runs for half in improvised.halves(run)], True)
    named = {group.string: group for group in halves} | named
    strings = ("LDR", "RDL") if "LDR" in named else ("LF", "RF")
    steps = [named[string].gentlest for string in strings]
    stand = improvised.standing(coding, steps)
    ends = _grouped([e for step in steps for e in improvised.start_and_stop(stand, step)], True)
    return [group for group in halves + ends if group.kind not in kinds]
