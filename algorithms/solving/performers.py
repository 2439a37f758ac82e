"""From named points to the bodies that carried them, with no armature given."""

from dataclasses import dataclass, replace

import numpy as np

from ..demo.figure import SKELETON
from ..formats.tracks import PointTracks
from ..motion import rotations
from ..motion.errors import UserError
from ..motion.model import Motion
from ..numerics.progress import Progress, silent
from .body import Body
from .fitting import Report, fit_markers
from .naming import places_by_name


@dataclass(frozen=True, eq=False)
class Performer:
    name: str  # the subject's, or empty
    motion: Motion  # with its skeleton; Z up, in metres
    report: Report
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Solved:
    performers: tuple[Performer, ...]
    loose: PointTracks | None  # Z up; the points that are on no whole body
    warnings: tuple[str, ...]  # the source's, and the sentence that says why points are loose


def solve_tracks(tracks: PointTracks, progress: Progress = silent) -> Solved:
    turn = rotations.between(np.array(tracks.up), np.array([0.0, 0.0, 1.0]))
    tracks = replace(tracks, positions=rotations.rotate(turn, tracks.positions), up=(0, 0, 1))
    body = Body.of(Motion.at_rest(SKELETON))
    places = places_by_name(tracks.names, body.anatomy)
    positions = tracks.positions[:, [tracks.names.index(name) for name in places]]
    try:
        motion, report = fit_markers(body, (), places, positions, tracks.rate, True, progress)
    except UserError:
        why = "The points come in as they are, since their names do not show a whole body."
        return Solved((), tracks, (*tracks.warnings, why))
    return Solved((Performer("", motion, report, ()),), None, tracks.warnings)
