"""Making the performer's own armature from markers, and correcting which bone carries which."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...algorithms.formats.capture import Capture
from ...algorithms.formats.tracks import PointTracks
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ...algorithms.solving import figure
from ...algorithms.solving.fitting import Report
from ...algorithms.solving.performers import LEFT_OUT, solve_tracks
from ...scene import armatures, empties, importing, records, takes
from ...scene.empties import Marker
from ...scene.units import unit_scale
from ..job import Commit, Job, Outcome, counted
from ..results import sync_markers
from .solve import REPORT, summary

CHOICES = (*figure.NAMES, LEFT_OUT)
MOVED = "The armature is upright and life size, which the markers are not, so it is not on them."

MARKERS: Any = records.Link("markers", (Collection, Object))  # on the armature made from them
# On an empty or an armature of markers: the user's choices, by the marker's bone or else "".
GROUPS: records.Field[Mapping[str, str]] = records.Field("marker_groups")


def points_to_skeleton(collection: str) -> Job[Outcome]:
    """Without a `collection`, the active object tells which markers are meant."""
    bpy.context.view_layer.update()
    holder = empties.named_collection(collection) if collection else _active_holder()
    markers, unit = empties.moving_markers(holder), unit_scale()
    paths, chosen = empties.read_paths(markers, len(figure.NAMES)), _chosen(markers)
    tracks, first = (
        PointTracks(paths.names, unit * paths.positions, paths.timing.rate),
        paths.timing.first,
    )
    name = f"{holder.name} solved"

    def compute(progress: Progress) -> Commit[Outcome]:
        solved = solve_tracks(tracks, progress, chosen)
        capture = solved.capture().scaled(1 / unit)
        if not capture.performers:
            raise UserError(" ".join(capture.warnings))

        def commit() -> Outcome:
            earlier = [o for o in bpy.context.visible_objects if MARKERS.get(o) == holder]
            with importing.undone_on_failure():
                made = [
                    importing.add_motion(each.motion, each.name or name, first)[0]
                    for each in capture.performers
                ]
                text = _note(capture, made, holder, {})
            for each in earlier:
                armatures.hide(each)
            armatures.select_only(made)
            sync_markers(made[0])
            text += f'. "{earlier[0].name}" is kept, and hidden' if earlier else ""
            return Outcome(text, (*capture.warnings, *[MOVED] * solved.is_moved))

        return commit

    return Job(compute)


def note_import(capture: Capture, made: Sequence[Object], kept: Sequence[Object]) -> str:
    """Stores how well the markers fit, and says it. `kept` are the points that came as empties."""
    if not capture.points:
        return _note(capture, made, None, {})
    is_seen = np.ravel(np.isfinite(capture.points.positions).all(axis=2).any(axis=0))
    labels = [label for label, seen in zip(capture.points.names, is_seen, strict=True) if seen]
    names = {label: empty.name for label, empty in zip(labels, kept, strict=True)}
    return _note(capture, made, kept[0].users_collection[0], names)


def _note(
    capture: Capture,
    made: Sequence[Object],
    holder: Collection | Object | None,
    names: Mapping[str, str],
) -> str:
    """`names` are those that Blender gave to the markers, if it has made them just now."""
    reports = [_as_shown(each.report, names) for each in capture.performers]
    for armature, each, report in zip(made, capture.performers, reports, strict=True):
        REPORT.set(takes.current_slot(armature), report)
        if not names or all(fit.marker in names for fit in each.report.fits):
            MARKERS.set(armature, holder)
    fits = sorted((fit for each in reports for fit in each.fits), key=lambda fit: -fit.residual)
    swaps = tuple(swap for each in reports for swap in each.swaps)
    return summary(replace(reports[0], fits=tuple(fits), swaps=swaps))


def _as_shown(report: Report, names: Mapping[str, str]) -> Report:
    """In the scene's units, and by the names of its empties."""
    unit = unit_scale()
    fits = (
        replace(
            fit,
            marker=names.get(fit.marker, fit.marker),
            residual=fit.residual / unit,
            worst=fit.worst / unit,
        )
        for fit in report.fits
    )
    swaps = (replace(s, markers=tuple(names.get(m, m) for m in s.markers)) for s in report.swaps)
    return replace(report, fits=tuple(fits), swaps=tuple(swaps))


def _active_holder() -> Collection | Object:
    if active := bpy.context.view_layer.objects.active:
        if empties.is_marker_armature(active):
            return active
        if empties.is_moving_empty(active):
            return active.users_collection[0]
        if holder := MARKERS.get(active):
            return holder
    raise UserError("No markers are chosen: select one of them, or choose their collection")


def _chosen(markers: Sequence[Marker]) -> dict[str, str]:
    stored = {each.name: (GROUPS.get(each.owner) or {}).get(each.bone) for each in markers}
    return {name: bone for name, bone in stored.items() if bone in CHOICES}


def chosen_for(armature: Object) -> dict[str, str]:
    """The user's choices among the markers that it was made from."""
    try:
        return _chosen(empties.moving_markers(holder)) if (holder := MARKERS.get(armature)) else {}
    except UserError:  # they have been deleted
        return {}


def group_markers(marker: str, bone: str) -> Outcome:
    """One of the active object's markers, or else the selected empties. No `bone` forgets."""
    if bone and bone not in CHOICES:
        raise UserError(f'There is no bone "{bone}": choose one of {", ".join(CHOICES)}')
    if marker:
        holder = _active_holder()
        markers = [each for each in empties.moving_markers(holder) if each.name == marker]
        if not markers:
            raise UserError(f'"{holder.name}" has no marker "{marker}": choose another')
    else:
        selected = bpy.context.view_layer.objects.selected
        markers = [Marker(each.name, each) for each in selected if empties.is_moving_empty(each)]
        if not markers:
            raise UserError("No marker is selected: select animated empties, or name a marker")
    if any(each.owner.library for each in markers):
        raise UserError("The markers are linked from another file: make them local")
    for each in markers:
        groups = {**(GROUPS.get(each.owner) or {}), each.bone: bone}
        GROUPS.set(each.owner, {key: own for key, own in groups.items() if own} or None)
    what = f'"{marker}"' if marker else counted(len(markers), "marker")
    done = {"": f"Ungrouped {what}", LEFT_OUT: f"Left out {what}"}.get(
        bone, f"Put {what} on {bone}"
    )
    return Outcome(f"{done}. Solve again to see the result")
