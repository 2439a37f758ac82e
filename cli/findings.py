"""What a report says about a take that went through."""

import numpy as np

from ..algorithms.body.anatomy import Anatomy
from ..algorithms.diagnosis.diagnose import Quality
from ..algorithms.diagnosis.peaks import find_peaks
from ..algorithms.formats.bvh.standing import USUAL_LEG
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, dot
from ..algorithms.segmentation.model import Segment
from ..algorithms.smoothing.smoother import Smoothed
from ..workflows.clean_up import CleanedUp
from ..workflows.diagnosing import Comparison, Fault
from ..workflows.job import counted
from .tasks import Report

UNCUT = "Take"  # the label of the one segment of a take that was not segmented
MEASURED_POSES = 2000
LONG_REPAIR = 0.25  # seconds; a longer stretch is invented more than mended
MUCH_REPAIRED = 0.1  # the share of the frames in which some bone was repaired
MOVES = ("mean", "most", "shift")
HEAVY_NOISE = 10.0  # millimetres


def describe(cleaned: CleanedUp, warnings: list[str]) -> Report:
    """It still has to be `warned`."""
    before, motion, marks = cleaned.before.take, cleaned.after.take.motion, cleaned.after.marks
    smoothed = cleaned.after.found.get("smooth")
    is_mended = smoothed or cleaned.after.found.get("restore")
    whole = [Segment("behaviour", UNCUT, 0.0, motion.duration)]
    segments = marks.segmentation.segments() if marks.segmentation else whole
    noise = smoothed and _noise(before.motion, smoothed, before.anatomy)
    attention = list(before.anatomy.warnings())
    if smoothed and noise:
        attention += _doubts(smoothed, noise["removed_mm"])
    return {
        "status": "ok",
        "fps": float(motion.rate),
        "frames": len(motion),
        "duration": _time(motion.duration),
        "summary": cleaned.message,
        "attention": attention,
        "warnings": warnings,
        "segmented": marks.segmentation is not None,
        "segments": [
            {
                "kind": each.kind,
                "label": each.label,
                "start": _time(each.start),
                "end": _time(each.end),
                "cycles": [_time(cut) for cut in each.cycles],
            }
            for each in segments
        ],
        **_examination(cleaned.compared),
        "noise": noise,
        "repairs": _repairs(cleaned) if is_mended and marks.repairs else [],
    }


def warned(report: Report, more: list[str]) -> Report:
    warnings = list(dict.fromkeys(report["warnings"] + more))
    attention = [counted(len(warnings), "warning")] * bool(warnings) + report["attention"]
    return report | {"warnings": warnings, "attention": attention}


def _repairs(cleaned: CleanedUp) -> list[Report]:
    before, after = cleaned.source_in_step(), cleaned.after.take.motion
    repairs = cleaned.after.marks.repairs
    peaks = find_peaks(before, after, repairs, cleaned.after.take.anatomy.size)
    return [
        {
            "bone": each.bone,
            "kind": each.kind,
            "start": _time(each.start),
            "end": _time(each.end),
            "peak": _time(sample / after.rate),
            "degrees": round(float(np.degrees(turn)), 1),
            "shift_mm": round(1000 * cleaned.after.scene.unit * float(shift), 1),
        }
        for each, sample, turn, shift in zip(repairs, *peaks, strict=True)
    ]


def _examination(compared: Comparison) -> Report:
    moved = compared.moved and {
        f"{name}_mm": round(1000 * getattr(compared.moved, name), 1) for name in MOVES
    }
    return {
        "findings": [*map(_fault, compared.before.faults)],
        "remaining": [*map(_fault, compared.after.faults)],
        "quality": {
            "before": _quality(compared.before.diagnosis.quality),
            "after": _quality(compared.after.diagnosis.quality),
            "moved": moved,
        },
    }


def _fault(fault: Fault) -> Report:
    return vars(fault) | {"start": _time(fault.start), "end": _time(fault.end)}


def _quality(quality: Quality) -> Report:
    def scaled(value: float | None, factor: int) -> float | None:
        return None if value is None else round(factor * value, 2)

    return {
        "slide_cm_s": scaled(quality.slide, 100),
        "float_mm": scaled(quality.floating, 1000),
        "penetration_mm": scaled(quality.penetration, 1000),
        "jitter_mm": scaled(quality.jitter, 1000),
        "pops": quality.pops,
        "impossible_joints": quality.impossible_joints,
        "teleports": quality.teleports,
    }


def _time(seconds: float) -> float:
    return round(float(seconds), 6)


def _noise(before: Motion, smoothed: Smoothed, anatomy: Anatomy) -> Report:
    degrees = np.degrees(smoothed.noise)
    found = {n: d for n, d in zip(before.skeleton.names, degrees.tolist(), strict=True) if d > 0}
    # One mended pop would outweigh a whole take's jitter.
    repaired = _repaired_frames(smoothed)
    frames = np.flatnonzero(~repaired | repaired.all())
    frames = frames[:: -(-len(frames) // MEASURED_POSES)]
    old, new = (forward(m.map(lambda v: v[frames])).tails() for m in (before, smoothed.motion))
    moved = (new - old)[:, anatomy.skeleton.subtree(anatomy.hips)]
    life_size = USUAL_LEG / anatomy.size
    return {
        "found_degrees": round(float(np.median(list(found.values()) or [0])), 4),
        "removed_mm": round(1000 * life_size * float(np.sqrt(dot(moved, moved).mean())), 3),
        "bones": {name: round(level, 4) for name, level in found.items()},
    }


def _repaired_frames(smoothed: Smoothed) -> Array:
    rate = smoothed.motion.rate
    repaired = np.zeros(len(smoothed.motion), bool)
    for repair in smoothed.repairs:
        repaired[round(repair.start * rate) : round(repair.end * rate)] = True
    return repaired


def _doubts(smoothed: Smoothed, removed_mm: float) -> list[str]:
    repaired = _repaired_frames(smoothed)
    longest = max((repair.end - repair.start for repair in smoothed.repairs), default=0)
    doubts = {
        f"heavy noise ({removed_mm:.0f} mm removed)": removed_mm > HEAVY_NOISE,
        f"repairs in {repaired.mean():.0%} of the frames": repaired.mean() > MUCH_REPAIRED,
        f"a repair of {longest:.2f} s": longest > LONG_REPAIR,
    }
    return [text for text, holds in doubts.items() if holds]
