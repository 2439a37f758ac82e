"""The steps that a crowd shares, as a motion graph (Kovar, Gleicher and Pighin 2002).

A node is one pose with its velocities: standing, or between two steps at one speed. Every move is
blended from the examples, and made to begin and end exactly in a node. So moves follow each other
without a crossfade, and planted feet stay planted. Lengths are in sizes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..locomotion import features as f
from ..locomotion import improvised
from ..locomotion.analysis import RATE
from ..locomotion.graph import RUN, STAND, Examples
from ..locomotion.groups import Group
from ..locomotion.joining import closed
from ..locomotion.pieces import Gait
from ..locomotion.steps import Request, Step, sampled, standing_at, step_of, take_step
from ..locomotion.swings import evened
from ..locomotion.walker import SURGE
from ..locomotion.ways import Way
from ..numerics.arrays import Array
from ..numerics.progress import Progress

STANDING = 0  # the node
LEVELS = 1.25  # between the speeds of nodes; a move is played up to half of that faster or slower
LEAP = 2  # levels that one step may go up or down
# In degrees, to each side: for steps that keep their speed, that change it, and on the spot.
TURNS, FEW_TURNS, PIVOTS = (5, 12, 24, 40), (10, 28), (20, 45, 75)
STRAIGHT = Way.arc(0j, 0, 0, 8)


@dataclass(frozen=True, eq=False)
class Graph:
    """What planning needs to know, for each move."""

    entries: Array
    exits: Array
    shifts: Array  # complex, as seen from its start
    turns: Array
    durations: Array


@dataclass(frozen=True, eq=False)
class Repertoire:
    graph: Graph
    rows: tuple[Array, ...]  # of each move, at `RATE` from the origin
    groups: tuple[Group | None, ...]
    stand: Array  # the pose


@dataclass(frozen=True, eq=False)
class _Node:
    step: Step  # one that ends in it, at the origin
    speed: float

    @classmethod
    def after(cls, step: Step, speed: float) -> "_Node":
        return cls(Step(f.seen_from(step.rows, step.rows[-1]), step.duration, step.group), speed)


def repertoire(examples: Examples, fastest: float, progress: Progress) -> Repertoire:
    """For speeds up to the `fastest`."""
    gaits = [
        gait
        for gait in examples.gaits
        if gait is examples.gaits[0] or fastest * examples.size > examples.running_from
    ]
    nodes = [_standing(examples), *(n for gait in gaits for n in _steady(examples, gait, fastest))]
    stand = nodes[STANDING].step.rows[-1]
    moves: list[tuple[int, int, Array, Group | None]] = [
        (STANDING, STANDING, improvised.pivot(stand, turn), None) for turn in _both_ways(PIVOTS)
    ]
    for entry, node in enumerate(nodes):  # which grow, where a way leads through another posture
        progress(entry / len(nodes))
        for group, exit_ in list(_ways_on(examples, gaits, nodes, node)):
            for rows in _moves(examples, group, node, nodes[exit_]):
                moves.append((entry, exit_, rows, group))
    entries, exits, all_rows, groups = zip(*moves, strict=True)
    ends = np.array([rows[-1] for rows in all_rows])
    durations = np.array([len(rows) - 1 for rows in all_rows]) / RATE
    graph = Graph(
        np.array(entries), np.array(exits), f.root_of(ends), ends[:, f.HEADING], durations
    )
    return Repertoire(graph, all_rows, groups, stand)


def _both_ways(degrees: tuple[int, ...]) -> list[float]:
    return [side * np.radians(angle) for angle in degrees for side in (1, -1)]


def _standing(examples: Examples) -> _Node:
    """Midway between the poses from which the two feet start, and so even."""
    poses = np.array([standing_at(examples, STRAIGHT, side).rows[0] for side in (0, 1)])
    pose = poses.mean(axis=0)
    pose[f.PLANTED], pose[:4], f.balls_of(pose)[:, 2] = 1, 0, 0
    return _Node(Step(np.tile(pose, (3, 1)), 1.0, None), 0.0)


def _steady(examples: Examples, gait: Gait, fastest: float) -> Iterator[_Node]:
    """Over each foot, at each level of speed."""
    low, high = np.array(examples.speeds(gait)) / examples.size
    if gait is RUN and len(examples.gaits) == 2:
        low = min(max(low, examples.running_from / examples.size / LEVELS), high)
    high = min(high, max(fastest, low * LEVELS**2))
    count = int(np.ceil(np.log(high / low) / np.log(LEVELS))) + 1
    for speed in np.geomspace(low, high, count).tolist():
        for posture in "lr" if gait is RUN else "LR":
            step = take_step(examples, None, Request(gait, speed, STRAIGHT, 0), posture)
            yield _Node.after(step, speed)


def _ways_on(
    examples: Examples, gaits: list[Gait], nodes: list[_Node], node: _Node
) -> Iterator[tuple[Group, int]]:
    """Each group that may follow the node, with each node in which it may end."""
    posture, present = node.step.posture, node.step.gait
    peers = [each.speed for each in nodes if each.step.posture == posture]
    wanted = [gait for gait in (STAND, *gaits) if not gait is present is STAND]
    for group in dict.fromkeys(g for gait in wanted for g in examples.onward(posture, gait)):
        if not any(each.step.posture == group.exit for each in nodes):
            request = Request(group.kind[1], group.length / group.duration, STRAIGHT, 0)
            nodes.append(_Node.after(step_of(group, node.step, request), group.exit_speed))
        ends = {n: each.speed for n, each in enumerate(nodes) if each.step.posture == group.exit}
        if group.kind[0] is group.kind[1]:
            apart = {n: abs(np.log(speed / node.speed)) for n, speed in ends.items()}
            reach = min(LEAP * np.log(LEVELS), np.log1p(1.5 * SURGE[present] / node.speed)) + 0.01
            yield from ((group, n) for n in ends if apart[n] <= max(reach, min(apart.values())))
        elif abs(node.speed - group.entry_speed) <= max(
            SURGE.get(present, 0) / 2, np.abs(np.array(peers) - group.entry_speed).min()
        ):
            nearest = sorted(ends, key=lambda n: abs(ends[n] - group.exit_speed))
            yield from ((group, n) for n in nearest[: LEAP + 1])


def _moves(examples: Examples, group: Group, entry: _Node, exit_: _Node) -> Iterator[Array]:
    is_cycle = group.kind[0] is group.kind[1]
    speed = (entry.speed + exit_.speed) / 2 if is_cycle else group.length / group.duration
    length = float(group.length_at(np.array(speed)))
    most = max(float(examples.turning(speed * examples.size)) * length / speed, np.radians(12))
    degrees = TURNS if is_cycle and entry.speed == exit_.speed else FEW_TURNS
    # A foot that never leaves the ground would have to twist.
    for turn in (0, *_both_ways(degrees[:1] if STAND in group.kind else degrees)):
        if abs(turn) <= most:
            request = Request(group.kind[1], speed, Way.arc(0j, 0, turn / length, 4 * length), 0)
            step = step_of(group, entry.step, request)
            count = max(round(step.duration * RATE), 4)
            rows = sampled([step], np.linspace(0, step.duration, count + 1))
            rows = closed(rows, count / RATE, exit_.step.rows[-1], exit_.step.velocities)
            yield evened(rows, RATE)
