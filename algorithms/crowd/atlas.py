"""The poses that a crowd shares: an idle, and every move that anyone makes, end to end on the spot.

A person's object goes straight from the start of a move to its end, and turns evenly meanwhile. The
poses are seen from there, so one key a move carries them exactly. Lengths are in sizes.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ..body import ground_plane
from ..locomotion import features as f
from ..locomotion import idling
from ..locomotion.analysis import RATE
from ..locomotion.features import Coding
from ..locomotion.graph import Examples
from ..locomotion.posing import posed, tilt
from ..locomotion.swings import cleared
from ..motion import rotations
from ..motion.kinematics import forward
from ..motion.model import OBJECT, Motion, concatenate
from ..motion.resampling import mixed
from ..numerics.arrays import Array, ease, unit
from .repertoire import STANDING, Graph, Repertoire

LEAD = round(0.5 * RATE)  # samples on each side of the idle, which keep the IK's blur from its seam


@dataclass(frozen=True, eq=False)
class Atlas:
    """Places in it are counted in samples at `RATE`."""

    coding: Coding
    rows: Array  # of the moves
    idling: Array  # the rows of the idle's loop
    is_improvised: bool  # the idle
    seams: Array  # between the moves, and at both ends
    nodes: Array  # at each seam
    firsts: Array  # of each move of the graph, where it is here
    heading: float  # in which all the poses face

    @classmethod
    def of(cls, examples: Examples, repertoire: Repertoire, used: Collection[int]) -> "Atlas":
        graph, coding, stand = repertoire.graph, examples.coding, repertoire.stand
        trail = _trail(graph, used)
        headings = np.r_[0, np.cumsum(graph.turns[trail])]
        places = np.r_[0, np.cumsum(graph.shifts[trail] * np.exp(1j * headings[:-1]))]
        parts = [
            f.carried(repertoire.rows[move][1:], place, heading)
            for move, place, heading in zip(trail, places, headings, strict=False)
        ]
        rows = np.vstack([stand, *parts])
        f.foot_turns_of(rows)[:] = rotations.continuous(f.foot_turns_of(rows))
        seams = np.r_[0, np.cumsum([len(part) for part in parts])]
        frames = (np.interp(range(len(rows)), seams, each) for each in (places, headings))
        rows = coding.rooted(cleared(rows, coding, RATE), *frames)
        firsts = np.zeros(len(graph.turns), int)
        firsts[trail] = seams[:-1]
        stands = examples.idles
        loop = idling.looped(coding, stands, stand) if stands else idling.shifting(stand)
        nodes = np.r_[STANDING, graph.exits[trail]]
        return cls(coding, rows, loop, not stands, seams, nodes, firsts, _rest_heading(coding))

    @property
    def idle(self) -> tuple[int, int]:
        """Its first and its last sample, which are the same pose."""
        first = len(self.rows) + LEAD
        return first, first + len(self.idling) - 1

    def moves(self, slope: complex = 0j) -> Motion:
        """On ground that rises so much ahead and, as the imaginary part, to the left."""
        rows = self.rows.copy()
        for points in (f.balls_of(rows), rows[:, f.HIPS]):
            points[..., 2] += (f.flat(points) * np.conj(slope)).real
        f.foot_turns_of(rows)[:] = tilt(f.foot_turns_of(rows), np.array(slope))
        motion = self._posed(rows)
        # The IK looks at a move's neighbours, which are others for each person.
        _, first, which = np.unique(self.nodes, return_index=True, return_inverse=True)
        return _pinned(motion, self.seams, self.seams[first[which]])

    def whole(self) -> Motion:
        """The moves on level ground, and then the idle."""
        loop, count = self.idling, len(self.idling) - 1
        idle = self._posed(loop[np.arange(-LEAD, count + 1 + LEAD) % count]).cut(LEAD, -LEAD)
        if self.is_improvised:
            idle = idling.looking_around(idle, self.coding.anatomy, self.heading)
        moves, share = self.moves(), ease(np.linspace(0, 1, LEAD))
        last, first = (
            part.map(lambda v: np.repeat(v, LEAD, 0)) for part in (moves.cut(-1), idle.cut(0, 1))
        )
        whole = concatenate([moves, mixed(last, first, share), idle])
        return replace(whole, rotations=rotations.continuous(whole.rotations))

    def _posed(self, rows: Array) -> Motion:
        """With the object at the origin, so that it can be moved and turned from there."""
        coding = self.coding
        motion = posed(coding, f.carried(rows, 0j, self.heading), RATE, np.zeros(len(rows)))
        skeleton = motion.skeleton
        tops = {skeleton.chain(bone)[1] for bone in coding.placed}
        poses = {top: ground_plane.chain_poses(motion, top) for top in tops}
        motion = ground_plane.posed(motion, OBJECT, np.zeros((len(motion), 3)))
        for top, pose in poses.items():
            motion = ground_plane.posed(motion, top, pose.heads[:, -1])
        return motion


def _rest_heading(coding: Coding) -> float:
    """Facing as the rig does at rest keeps Euler angles small, and so clear of gimbal lock."""
    quats = coding.template.rotations.copy()
    quats[:, 1:] = rotations.IDENTITY
    poses = forward(replace(coding.template, rotations=quats))
    return float(ground_plane.headings(poses, coding.anatomy)[0])


def _trail(graph: Graph, used: Collection[int]) -> list[int]:
    """A walk through the graph from standing to standing that makes all these moves."""
    leaving: dict[int, list[int]] = {}
    for move in sorted(used):
        leaving.setdefault(int(graph.entries[move]), []).append(move)
    left = {node: list(moves) for node, moves in leaving.items()}
    trail, node = list[int](), STANDING
    while (is_open := any(left.values())) or node != STANDING:
        ways, queue = {node: list[int]()}, deque[int]()
        while not (left[node] if is_open else node == STANDING):
            for move in leaving[node]:
                if (after := int(graph.exits[move])) not in ways:
                    ways[after] = [*ways[node], move]
                    queue.append(after)
            node = queue.popleft()
        trail += ways[node] + ([left[node].pop()] if is_open else [])
        node = int(graph.exits[trail[-1]])
    return trail


def _pinned(motion: Motion, seams: Array, same: Array) -> Motion:
    """With the pose at each seam made that of the sample `same`, and the change spread between."""
    quats, shifts = motion.rotations.copy(), motion.translations.copy()
    wanted = rotations.nearest(quats[same], quats[seams]), shifts[same]
    for values, targets in zip((quats, shifts), wanted, strict=True):
        misses = targets - values[seams]
        for number, (first, stop) in enumerate(pairwise(seams)):
            values[first:stop] += np.linspace(
                misses[number], misses[number + 1], stop - first, False
            )
        values[-1] = targets[-1]
    return replace(motion, rotations=unit(quats), translations=shifts)
