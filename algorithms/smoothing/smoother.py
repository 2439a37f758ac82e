"""`smooth`: a capture in, the same capture without its noise and faults out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..body.anatomy import Anatomy
from ..body.breaks import find_breaks
from ..motion import gaps, rotations
from ..motion.errors import UserError
from ..motion.model import Motion
from ..numerics.arrays import Array, dot, unit
from ..numerics.progress import Progress, silent, stage
from .adaptive import smooth_adaptively
from .bone_tracks import BoneTracks
from .hinges import find_hinges, limit_hinges
from .joints import smooth_through_joints
from .limits import Breach, limit_joints
from .repairs import KINDS, Repair, joined, known_damage, list_repairs, without_faults
from .settings import Method, SmoothSettings
from .sparse_keys import key_grid, through_keys
from .stretches import span_weights, split
from .velocity import denoise_unscented

SHORTEST = 10  # samples; in fewer, noise cannot be told from motion
UNCHANGED = 1e-6  # radians within which a sample keeps its exact value
METHODS: dict[Method, Callable[..., tuple[Motion, Array]]] = {
    Method.ADAPTIVE: smooth_adaptively,
    Method.UNSCENTED: partial(smooth_adaptively, denoiser=denoise_unscented),
    Method.RANDOM_WALK: smooth_through_joints,
}


@dataclass(frozen=True, eq=False)
class Smoothed:
    motion: Motion
    repairs: tuple[Repair, ...]
    noise: Array  # (bones,), the estimated level in radians
    breaches: tuple[Breach, ...] = ()  # of the joints' ranges, which are among the repairs


def smooth(
    motion: Motion,
    anatomy: Anatomy,
    settings: SmoothSettings = SmoothSettings(),  # noqa: B008
    unkeyed: Array | None = None,
    progress: Progress = silent,
) -> Smoothed:
    """`unkeyed` (frames, bones) marks samples that were interpolated between keys.

    They are holes to fill, unless the keys are evenly spaced: then the keys are the samples.
    Samples that are not numbers are always replaced, whatever the settings.
    """
    if grid := key_grid(unkeyed):
        return _smooth_keys(motion, anatomy, settings, grid, progress)
    strengths = _strengths(anatomy, settings)
    weights = span_weights(len(motion), motion.rate, settings.span)
    known = known_damage(motion, unkeyed if settings.repair else None)
    progress(0.0)
    if known.any():
        motion = gaps.bridged(motion)
    breaches: list[Breach] = []
    if settings.repair or settings.limit_hinges:
        allowed = np.outer(weights > 0, strengths > 0)
        motion, breaches = limit_joints(motion, anatomy, allowed, settings.limit_hinges)
    every_track = BoneTracks.of(motion, anatomy)
    hinges = find_hinges(motion, anatomy) if settings.limit_hinges else []
    stretches = split(len(motion), find_breaks(motion, anatomy), motion.rate)
    stretches = [part for part in stretches if weights[part.samples].any() and strengths.any()]

    progress(0.0)
    # Bone by bone, since the zeros that are never written take no memory.
    quats = np.array(motion.rotations, float)
    translations = np.zeros((len(strengths), len(motion), 3)).swapaxes(0, 1)
    shifted = motion.translations.any(axis=(0, 2))
    translations[:, shifted] = motion.translations[:, shifted]
    progress(0.0)
    result = replace(motion, rotations=quats, translations=translations)
    repaired = np.zeros(known.shape[:2], np.int8)
    variances, measured = np.zeros(len(strengths)), 0
    for index, stretch in enumerate(stretches):
        within = stage(progress, index / len(stretches), (index + 1) / len(stretches))
        within(0)
        before = after = motion.cut(stretch.first, stretch.stop)
        tracks, damage = every_track.moving(before), known[stretch.samples]
        if settings.repair:
            after, damage = without_faults(after, tracks, damage)
        if len(after) >= SHORTEST and len(tracks.bones):
            after, variance = METHODS[settings.method](after, tracks, damage > 0, strengths, within)
            variances, measured = variances + variance * len(after), measured + len(after)
        after = limit_hinges(after, hinges)

        # Half a repair is still a fault, so repairs do not fade at the ends of a span.
        shares = np.outer(weights[stretch.samples], strengths > 0)
        harm = np.maximum(damage[..., 0], damage[..., 1]) * (shares > 0)
        shares[harm > 0] = 1
        _blend(
            result.cut(stretch.first, stretch.stop),
            before,
            after,
            shares,
            stretch.fade_in(),
            tracks,
        )
        harm *= np.isin(np.arange(len(strengths)), tracks.bones)
        repaired[stretch.seam : stretch.stop] = harm[stretch.seam - stretch.first :]
    repaired[np.maximum(known[..., 0], known[..., 1]) == len(KINDS)] = len(KINDS)
    progress(1.0)
    repairs = joined(list_repairs(repaired, motion), (each.repair(motion) for each in breaches))
    return Smoothed(result, repairs, np.sqrt(variances / max(measured, 1)), tuple(breaches))


def _smooth_keys(
    motion: Motion, anatomy: Anatomy, settings: SmoothSettings, grid: range, progress: Progress
) -> Smoothed:
    late, span = grid.start / motion.rate, settings.span
    on_keys = replace(settings, span=span and (span[0] - late, span[1] - late))
    keys = smooth(motion.cut(grid.start, None, grid.step), anatomy, on_keys, None, progress)
    allowed = (span_weights(len(motion), motion.rate, span) > 0) | gaps.invalid(motion).any(axis=1)
    repairs = (replace(each, start=each.start + late, end=each.end + late) for each in keys.repairs)
    result = through_keys(gaps.bridged(motion), grid, keys.motion, allowed)
    breaches = (replace(b, first=grid[b.first], stop=grid[b.stop - 1] + 1) for b in keys.breaches)
    return Smoothed(result, tuple(repairs), keys.noise, tuple(breaches))


def _strengths(anatomy: Anatomy, settings: SmoothSettings) -> Array:
    """Each bone's strength."""
    asked = [settings.strength, *settings.part_strengths.values()]
    if not all(0 <= value < np.inf for value in asked):
        raise UserError("A smoothing strength is negative or not a number: use 0 or more")
    if settings.span is not None and not settings.span[0] < settings.span[1]:
        raise UserError("The range to smooth is empty: put its end after its start")
    strengths = np.array([settings.part_strengths.get(part, 1) for part in anatomy.parts()], float)
    if settings.bones is not None:
        strengths *= [name in settings.bones for name in anatomy.skeleton.names]
    return settings.strength * strengths


def _blend(
    result: Motion, before: Motion, after: Motion, shares: Array, fade: Array, tracks: BoneTracks
) -> None:
    """Moves `result` toward `after`, in place. What hardly changes keeps its exact value."""
    change = rotations.nearest(after.rotations, before.rotations) - before.rotations
    change *= (shares * (dot(change, change) > (UNCHANGED / 2) ** 2))[..., None]
    overlap = np.count_nonzero(fade < 1)
    earlier = result.rotations[:overlap] - before.rotations[:overlap]
    change[:overlap] = earlier + fade[:overlap, None, None] * (change[:overlap] - earlier)
    changed = dot(change, change)[..., None] > 0
    result.rotations[:] = np.where(changed, unit(before.rotations + change), before.rotations)

    bones = tracks.travelling
    start, earlier = before.translations[:, bones], result.translations[:, bones]
    shift = after.translations[:, bones] - start
    shift *= shares[:, bones, None] * (np.abs(shift * tracks.gains) > UNCHANGED)
    result.translations[:, bones] = earlier + fade[:, None, None] * (start + shift - earlier)
