"""Whether points are a whole body, and where a solve of them missed."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Array, length, runs
from . import figure
from .estimating import Estimate
from .fitting import Report
from .sites import Site, arrays

# Metres of mean residual, at the figure's size. Optical markers leave 0.01, and video 0.02 to 0.04.
ROUGH, NO_BODY, NO_BODY_UNNAMED = 0.03, 0.08, 0.022
ODD_UNNAMED = 5.0  # squared deviations for each marker, from which a grouping is no person's
FEWEST_ON_LIMB = 3  # unnamed markers
FAR = 0.08  # metres, or five times the mean residual, from which a marker is missed
BRIEF, UNSEEN = 0.05, 0.6  # seconds of a miss, and of a part out of view, that are worth a word
LISTED = 3
PARTS = {
    "the left leg": ("Shin.L",),
    "the right leg": ("Shin.R",),
    "the pelvis": ("Hips",),
    "the upper body": ("Ribs", "Chest", "Shoulder.L", "Shoulder.R", "Head"),
}
ARMS = {"the left arm": "UpperArm.L", "the right arm": "UpperArm.R"}


def spoken(words: Sequence[str]) -> str:
    more = [f"{len(words) - LISTED} more"] if len(words) > LISTED else []
    *others, last = [*words[:LISTED], *more]
    return f"{', '.join(others)} and {last}" if others else last


def lacking(sites: Sequence[Site]) -> list[str]:
    """The parts that a whole body needs, and on which no site is. Arms may be left out."""
    if not sites:
        return list(PARTS)
    bones, places, _ = arrays(sites)
    marked = {figure.NAMES[bone] for bone in bones}
    # A point at a joint also shows the bone above, and one at a hip or a shoulder the trunk.
    for bone, place in zip(bones, places, strict=True):
        if bone and length(place - figure.HEADS[bone]) < 0.11:
            marked.add(figure.NAMES[figure.PARENTS[bone]])
    for side in "LR":
        if f"Foot.{side}" in marked and f"Thigh.{side}" in marked:
            marked.add(f"Shin.{side}")
        elif sum(figure.BELOW[bones, figure.NAMES.index(f"Thigh.{side}")]) < 2:
            marked.discard(f"Shin.{side}")
    return [part for part, names in PARTS.items() if not marked.intersection(names)]


def unmarked(bones: Array) -> tuple[str, ...]:
    return tuple(
        part
        for part, top in (ARMS | {"the head": "Head"}).items()
        if not figure.BELOW[bones, figure.NAMES.index(top)].any()
    )


def is_body(found: Estimate, is_named: bool) -> bool:
    """A grouping has more freedom than names leave, so it must fit more closely."""
    residual = np.nanmean(found.misses)
    if is_named:
        return bool(residual < NO_BODY)
    limbs = np.isin(figure.KINDS, ("UpperArm", "Thigh"))
    is_whole = figure.BELOW[found.model.bones][:, limbs].sum(axis=0).min() >= FEWEST_ON_LIMB
    is_usual = found.strain < ODD_UNNAMED * len(found.points)
    return bool(is_whole and is_usual and residual < NO_BODY_UNNAMED)


def doubts(found: Estimate, report: Report, names: Sequence[str], rate: float) -> list[str]:
    """Sentences on what the user should look at. `names` are those of the model's markers."""
    residual, lines = float(np.nanmean(found.misses)), []
    if found.is_mirrored:
        lines.append("Left and right were exchanged, since the names fit only a mirror image.")
    if report.swaps:
        swaps = [
            f'"{swap.markers[0]}" with "{swap.markers[1]}" ({swap.start:.1f} to {swap.end:.1f} s)'
            for swap in report.swaps
        ]
        lines.append(f"Swapped labels were changed back: {spoken(swaps)}.")
    if residual > ROUGH:
        millimetres = 1000 * residual * report.scale
        lines.append(f"The points are {millimetres:.0f} mm from the solved body on average.")
    far = np.nan_to_num(found.misses) > max(FAR, 5 * residual)
    missed = [
        (stop - first, f'"{name}" at {first / rate:.1f} s')
        for name, own in zip(names, far.T, strict=True)
        for first, stop in sorted(runs(own).tolist(), key=np.ptp)[-1:]
        if stop - first >= BRIEF * rate
    ]
    if missed:
        places = spoken([text for _, text in sorted(missed, reverse=True)])
        lines.append(f"The solved body is far from {places}.")
    tops = {part: f"Shin.{part[4].upper()}" for part in PARTS if "leg" in part} | ARMS
    lost = []
    for part, top in tops.items():
        if (own := figure.BELOW[found.model.bones, figure.NAMES.index(top)]).any():
            lost += [
                f"{part} from {first / rate:.1f} to {stop / rate:.1f} s"
                for first, stop in runs(np.isfinite(found.misses[:, own]).sum(axis=1) == 0).tolist()
                if stop - first > UNSEEN * rate
            ]
    if lost:
        lines.append(f"No point shows {spoken(lost)}, so that pose is a guess.")
    if arms := [part for part in report.unmarked if part in ARMS]:
        lines.append(f"No point is on {spoken(arms)}, which will hang still.")
    return lines
