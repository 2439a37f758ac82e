"""Solving a collection of markers into a new action."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...algorithms.motion import gaps
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ...algorithms.solving.body import Body
from ...algorithms.solving.fitting import Fit, Mixup, Report, fit_markers
from ...scene import records, schema, takes, writing
from ...scene.controls import overruled
from ...scene.empties import moving_markers, named_collection, read_paths
from ...scene.importing import cover
from ...scene.rig import Channel
from ...scene.takes import Take
from ...scene.units import length_text
from .. import results
from ..job import Commit, Job, Outcome, counted
from .attach import listed, places_of

OTHER_SIZE = 0.04  # the share by which the performer's size may differ without a word
POOR = 0.04  # sizes of residual, from which a marker is pointed out

REPORT: records.Field[Report] = records.Field(
    "marker_report", schema.marker_report(Report, Fit, Mixup)
)


def solve(armature: Object, collection: str, undo_swaps: bool = True) -> Job[Outcome]:
    markers = moving_markers(named_collection(collection))
    if any(each.owner == armature for each in markers):
        raise UserError(
            f'The bones of "{armature.name}" are the markers: '
            "select a character, or press Points to Skeleton"
        )
    bpy.context.view_layer.update()
    rig = takes.live_rig(armature)
    played = takes.played_channels(armature, rig)
    body = _body(armature, [channel for channel, moves in played.items() if moves])
    places = places_of(armature, body, [each.name for each in markers])
    loose = [each.name for each in markers if each.name not in places]
    if not places:
        raise UserError(
            f'No marker is named after a bone of "{armature.name}", or attached ({listed(loose)}): '
            "pose the armature to match them and press Attach, or use Points to Skeleton"
        )
    paths = read_paths([each for each in markers if each.name in places], len(rig.bones))
    timing, connected = paths.timing, [n for n, bone in enumerate(rig.bones) if bone.connected]

    def compute(progress: Progress) -> Commit[Outcome]:
        motion, report = fit_markers(
            body, connected, places, paths.positions, timing.rate, undo_swaps, progress
        )
        # What played before is keyed over, or it would show through from the NLA.
        turning = {(bone, "rotation") for bone in range(1, len(rig.bones))}
        curves = writing.all_curves(rig, motion, turning | played.keys())
        moving = [rig.skeleton.names[b] for (b, _), keys in curves.items() if np.ptp(keys, 0).any()]

        def commit() -> Outcome:
            known = {channel: curves[channel] for channel in turning | played.keys()}
            take = Take(armature, None, f"{collection} solved", rig, timing, known, roles={})
            slot = writing.derive(take, take.name, curves)
            REPORT.set(slot, report)
            warnings = body.anatomy.warnings() + results.adopt(take, slot, timing)
            cover(timing)
            held = overruled(armature, rig, dict.fromkeys(moving), limits_too=True)
            return Outcome(summary(report), (*warnings, *_doubts(report, body, loose, held)))

        return commit

    return Job(compute)


def _body(armature: Object, moving: list[Channel]) -> Body:
    """In its present pose, less the turns that are only one moment of another take."""
    rig = takes.posed_rig(armature)
    pose = gaps.bridged(rig.to_motion({}))
    body = Body.of(pose, takes.hints(armature, rig)[0])
    quats, bones = np.array(pose.rotations), [bone for bone, kind in moving if kind == "rotation"]
    quats[:, bones] = body.neutral.rotations[:, bones]
    return replace(body, pose=replace(pose, rotations=quats))


def summary(report: Report) -> str:
    fits = [fit for fit in report.fits if fit.seen]
    mean = np.average([fit.residual for fit in fits], weights=[fit.seen for fit in fits])
    missing = 1 - np.mean([fit.seen for fit in fits])
    text = (
        f"Solved {counted(len(fits), 'marker')}. Residual {length_text(mean)}, "
        f'most on "{fits[0].marker}" with {length_text(fits[0].residual)}'
    )
    text += f". Filled {missing:.0%} of the samples" if missing >= 0.005 else ""
    return text + (f". Undid {counted(len(report.swaps), 'swap')}" if report.swaps else "")


def _doubts(report: Report, body: Body, loose: list[str], held: list[str]) -> list[str]:
    poor = [fit.marker for fit in report.fits if fit.residual > POOR * body.anatomy.size]
    unseen = [fit.marker for fit in report.fits if not fit.seen]
    doubts = [
        f"{text}: {listed(names)}."
        for text, names in (
            ("Left out, since neither named after a bone nor attached", loose),
            ("Left out, since never seen on the body", unseen),
            ("Left out, since their bones do not hang from the hips", report.outside),
            ("Not solved, for lack of markers", report.unmarked),
            ("Far from their places on the bones", poor),
            ("Constraints or drivers overrule the new keys of", held),
        )
        if names
    ]
    if abs(report.scale - 1) > OTHER_SIZE:
        doubts.append(f"For a closer fit, scale the armature by {report.scale:.2f}.")
    return doubts
