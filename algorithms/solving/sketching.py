"""Fitting the figure to some frames of a take, from no pose at all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..numerics.arrays import Array
from . import figure
from .calibration import LOOKS, Calibration, average_model, calibrated
from .gaps import bridged, is_seen
from .posing import Targets
from .searching import searched
from .sites import Site, arrays
from .tracking import aimed_poses, mounts_of

KEY_FRAMES = 48
ROUGH = 0.02  # metres of deviation, before anything is known of the performer
APART = 2.0  # poses a second, at which neighbours say next to nothing of each other


def key_frames(positions: Array, count: int = KEY_FRAMES) -> Array:
    """Spread evenly over those in which the performer is in view."""
    seen = is_seen(positions).sum(axis=1)
    frames = np.flatnonzero(seen >= 0.6 * np.percentile(seen[seen > 0], 90))
    return frames[np.linspace(0, len(frames) - 1, min(count, len(frames))).round().astype(int)]


def key_targets(positions: Array, frames: Array, rate: float) -> Targets:
    """Every marker must be seen at some time."""
    return Targets(bridged(positions, rate)[frames], is_seen(positions[frames]) * 1.0, ROUGH)


def sketched(
    sites: Sequence[Site], targets: Targets, rounds: int, looks: float = LOOKS
) -> Calibration:
    model, spreads = average_model(sites), arrays(sites)[2].max(axis=1)
    # Until its place is known, a marker counts as far as its site is sure.
    wary = Targets(targets.places, targets.trust * ROUGH**2 / (ROUGH**2 + spreads**2), ROUGH)
    # Nor can it show a limb's twist yet, which is first taken from the way that the limb bends.
    axes = figure.AXES[model.bones]
    in_limb = np.isin(np.array(figure.KINDS)[model.bones], ("UpperArm", "Forearm", "Thigh", "Shin"))
    sticks = replace(model, offsets=model.offsets * np.where(in_limb[:, None], axes, 1))
    poses = searched(model, aimed_poses(mounts_of(sticks), targets.places, APART), wary)[0]
    return calibrated(sites, poses, targets, rounds, looks)
