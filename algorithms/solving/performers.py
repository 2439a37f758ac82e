"""From named points to the bodies that carried them, with no armature given."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..formats import capture
from ..formats.arrays.upright import HIPS, LYING, find_up
from ..formats.tracks import PointTracks
from ..motion import rotations
from ..motion.model import Motion
from ..numerics.arrays import Array
from ..numerics.progress import Progress, silent, stage
from . import figure, grouping, labels, posing, verdicts
from .estimating import Estimate, estimate
from .fitting import Mixup, Report, fit_of
from .gaps import is_seen, without_made_up
from .marker_sets import sites_by_name
from .sites import Site
from .subjects import by_subject
from .unmarked import completed

MOST_POINTS = 250  # of one subject that are grouped or named; the work grows with their cube
OFTEN = 0.3  # of the frames, in which an unnamed marker must be seen to take part in the grouping
MOSTLY = 0.7  # of the points, which have known names in a known set
HEIGHTS = (0.7, 2.5)  # metres, between which a performer is life size
UNITS = (1000.0, 100.0, 10.0, 0.1, 0.01, 0.001, 25.4)  # by which files are off
LEFT_OUT = "None"  # in place of a bone
GROUPED = (
    "The names are of no known marker set, so the markers were grouped by their distances. "
    "If a limb is wrong, correct its markers' bones under Solve Markers."
)


@dataclass(frozen=True, eq=False)
class Performer:
    name: str  # the subject's, or empty
    motion: Motion  # with its skeleton; Z up, in metres
    report: Report
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Solved:
    performers: tuple[Performer, ...]
    loose: PointTracks | None  # Z up; those on no whole body, and those grouped by distances
    warnings: tuple[str, ...]  # the source's, and the sentence that says why points are loose
    is_moved: bool = False  # turned upright or scaled, against the source's word

    def capture(self) -> capture.Capture:
        loose, own = self.loose, self.performers
        return capture.Capture(
            tuple(capture.Performer(each.motion, each.name, report=each.report) for each in own),
            capture.LoosePoints(loose.names, loose.rate, loose.positions) if loose else None,
            (*self.warnings, *(line for each in own for line in each.warnings)),
        )


@dataclass(frozen=True, eq=False)
class _Found:
    subject: str
    estimate: Estimate  # its points count among all of the tracks
    is_grouped: bool


def solve_tracks(
    tracks: PointTracks, progress: Progress = silent, chosen: Mapping[str, str] | None = None
) -> Solved:
    """`chosen` maps points to the figure's bones that carry them, or to `LEFT_OUT`."""
    chosen = chosen or {}
    positions, shown = without_made_up(tracks.positions), is_seen(tracks.positions).any(axis=0)
    is_used = (is_seen(positions).sum(axis=0) > 0) & [
        chosen.get(n) != LEFT_OUT for n in tracks.names
    ]
    bones = {
        point: figure.NAMES.index(chosen[name])
        for point, name in enumerate(tracks.names)
        if chosen.get(name) in figure.NAMES
    }
    bodies: list[_Found] = []
    reasons, done = [], 0
    for subject, named in by_subject(tracks.names).items():
        within = stage(progress, *(n / len(tracks.names) for n in (done, done + len(named))))
        done += len(named)
        named = {point: name for point, name in named.items() if is_used[point]}
        for each in _bodies(subject, named, positions, tracks.rate, bones, within):
            if isinstance(each, _Found):
                bodies.append(each)
            else:
                reasons.append((subject, each))

    up, factor, notes = _space(bodies, tracks)
    turn = rotations.between(up, np.array([0.0, 0.0, 1.0]))
    performers = tuple(
        _performer(body, tracks, up, turn, factor, len(bodies) > 1) for body in bodies
    )
    carried = {point for body in bodies for point in body.estimate.points}
    left = [point for point in np.flatnonzero(shown).tolist() if point not in carried]
    if left and bodies:
        names = verdicts.spoken([f'"{tracks.names[point]}"' for point in left])
        notes.append(f"These move with no body, and stay points: {names}.")
    for subject, reason in reasons[: verdicts.LISTED]:
        if subject or not bodies:
            whose = f'The points of "{subject}"' if subject else "The points"
            notes.append(f"{whose} are no whole body, and stay points: {reason}.")
    kept = sorted({*left, *(p for body in bodies if body.is_grouped for p in body.estimate.points)})
    loose = tracks.only(kept)
    loose = replace(loose, positions=factor * rotations.rotate(turn, loose.positions), up=(0, 0, 1))
    is_moved = factor != 1 or not np.array_equal(up, tracks.up)
    return Solved(performers, loose if kept else None, (*tracks.warnings, *notes), is_moved)


def _bodies(
    subject: str,
    named: Mapping[int, str],
    positions: Array,
    rate: float,
    chosen: Mapping[int, int],
    progress: Progress,
) -> Iterator[_Found | str]:
    """Those among one subject's points, or else the reason why there is none."""
    points = list(named)
    sites = sites_by_name(list(named.values()))
    is_known = sum(map(bool, sites)) > MOSTLY * len(points)
    # The user's choices say too little of a body's size to stand in for names.
    is_told = is_known or not verdicts.lacking([site for site in sites if site])
    for number, point in enumerate(points):
        if point in chosen and not ((site := sites[number]) and site.bone == chosen[point]):
            sites[number] = Site.on(chosen[point])
    known = [site for site in sites if site]
    lacking = verdicts.lacking(known) if is_told else list(verdicts.PARTS)

    def attempt(
        own: list[Site | None], size: float, is_named: bool, within: Progress
    ) -> _Found | None:
        picked = {number: chosen[point] for number, point in enumerate(points) if point in chosen}
        found = estimate(positions[:, points], rate, own, size, picked, is_named, within)
        found = replace(found, points=[points[number] for number in found.points])
        is_vouched = not verdicts.lacking([Site.on(bone) for bone in picked.values()])
        is_body = verdicts.is_body(found, is_named or is_vouched)
        return _Found(subject, found, not is_named) if is_body else None

    if len(points if lacking else known) > MOST_POINTS:
        yield f"there are {len(points)}, and a body may have {MOST_POINTS}"
        return
    if len(positions) < 2:
        yield "they have only one frame"
        return
    if not lacking:
        apart = labels.distances(positions[:, [p for p, s in zip(points, sites, strict=True) if s]])
        size = labels.size_of(known, apart[0])
        if size > 0 and (found := attempt(sites, size, True, progress)):
            yield found
            return
    # Names that show half a body are believed. Those that fit no body may be another set's.
    if lacking and is_known:
        yield f"none is on {verdicts.spoken(lacking)}"
        return
    often = np.flatnonzero(is_seen(positions[:, points]).mean(axis=0) > OFTEN)[:MOST_POINTS]
    clouds = [often[cloud] for cloud in grouping.clouds(positions[:, points][:, often])]
    count = 0
    for number, cloud in enumerate(clouds):
        within = stage(progress, number / len(clouds), (number + 1) / len(clouds))
        picked = {n: chosen[points[m]] for n, m in enumerate(cloud) if points[m] in chosen}
        own = positions[:, np.array(points)[cloud]]
        guess, size = grouping.grouped(own, rate, picked, stage(within, 0, 0.4))
        if guess and not verdicts.lacking(guess):
            placed = dict(zip(cloud.tolist(), guess, strict=True))
            sites = [placed.get(m) for m in range(len(points))]
            if found := attempt(sites, size, False, stage(within, 0.4, 1)):
                count += 1
                yield found
    if not count:
        yield (
            "they do not keep the distances that their names call for"
            if not lacking
            else "their names are unknown, and their distances are not those of a person"
            if clouds
            else f"it takes {grouping.FEWEST} that stay together"
        )


def _space(bodies: list[_Found], tracks: PointTracks) -> tuple[Array, float, list[str]]:
    """The tracks' true up, the metres in one of theirs, and what to say of that."""
    told = np.array(tracks.up, float)
    if not bodies:
        return told, 1.0, []
    first, factor, notes = bodies[0].estimate, 1.0, []
    height = figure.HEIGHT * first.size
    if not HEIGHTS[0] < height < HEIGHTS[1]:
        factor = min(UNITS, key=lambda unit: abs(np.log(unit * height / figure.HEIGHT)))
        if not HEIGHTS[0] < factor * height < HEIGHTS[1]:
            factor = figure.HEIGHT / height
        notes.append(f"The performer would be {height:.3g} m tall, and is scaled by {factor:.4g}.")
    stance = first.model.stance(first.poses[:: len(first.poses) // 300 + 1])
    joints = np.hstack([stance.heads, stance.markers]) * first.size * factor
    ankles, hips, shoulders = (
        joints[:, np.flatnonzero(np.isin(figure.KINDS, kind))].mean(axis=1)
        for kind in ("Foot", "Thigh", "UpperArm")
    )
    up = find_up(joints, ankles, hips, shoulders)
    # One who lies on the source's floor may by chance have their feet near another axis's zero.
    said, found = (LYING[0] < np.median((joints @ a).min(axis=1)) < LYING[1] for a in (told, up))
    return told if said and not found and np.median(hips @ told) > HIPS else up, factor, notes


def _performer(
    body: _Found,
    tracks: PointTracks,
    up: Array,
    turn: Array,
    factor: float,
    is_one_of_several: bool,
) -> Performer:
    found, rate, size = body.estimate, tracks.rate, body.estimate.size * factor
    turns = posing.turns_of(found.poses)
    for at in range(0, len(turns), 1000):
        part = slice(at, at + 1000)
        turns[part] = completed(turns[part], found.model, found.model.stance(found.poses[part]), up)
    turns[:, 0] = rotations.multiply(turn, turns[:, 0])
    places = rotations.rotate(turn, found.poses[:, -1])
    names = [tracks.names[point] for point in found.points]
    fits = [
        fit_of(name, figure.NAMES[bone], size * misses, rate)
        for name, bone, misses in zip(names, found.model.bones, found.misses.T, strict=True)
    ]
    report = Report(
        tuple(sorted(fits, key=lambda fit: -fit.residual)),
        tuple(Mixup.of(swap, names, rate) for swap in found.swaps),
        size,
        verdicts.unmarked(found.model.bones),
        outside=(),
    )
    doubts = [GROUPED] * body.is_grouped + verdicts.doubts(found, report, names, rate)
    whose = f"{body.subject}: " if is_one_of_several and body.subject else ""
    return Performer(
        body.subject if is_one_of_several else "",
        figure.posed(found.model.measures, size, places, turns, rate),
        report,
        tuple(whose + doubt for doubt in doubts),
    )
