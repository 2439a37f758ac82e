"""Lock Feet: the path is corrected where the feet contradict it, then each contact is held."""

from dataclasses import replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.cycles import SAME_POSE, cyclically, ends, is_loop
from ..motion.errors import UserError
from ..motion.model import Motion, concatenate
from ..numerics.arrays import Array, length
from ..numerics.progress import Progress, silent, stage
from .contacts import Contacts, find_contacts, require_feet
from .floor import Floor
from .footing import Footing, steadied
from .footplants import Firmness, planted_feet
from .settings import LockSettings, Travel
from .soles import Skin
from .surfaces import find_surfaces

USUAL = LockSettings()


FOLLOWING = LockSettings(travel=Travel.FROM_STEPS)
"""For motions that a tool has made, whose travel is no measurement."""


def lock_feet(
    motion: Motion,
    anatomy: Anatomy,
    contacts: Contacts | None = None,
    settings: LockSettings = USUAL,
    floor: Floor | None = Floor(),  # noqa: B008
    skin: Skin | None = None,
    progress: Progress = silent,
) -> Motion:
    """The motion with its planted heels and toes standing still and flat. A loop stays a loop.

    `contacts` are kept to exactly; without them, they are found. The body is not put on the
    `floor`, but steps that are near it are. `skin` is the character's mesh, for its soles.
    """
    require_feet(anatomy)
    if not 0 <= settings.strength <= 1:
        raise UserError("The strength of Lock Feet is not between 0 and 1: choose one that is")
    if not settings.strength:
        return motion
    planted = None if contacts is None else contacts.mask(motion)

    def locked(part: Motion, samples: Array | slice, report: Progress = progress) -> Motion:
        footing = Footing.of(part, anatomy, None if planted is None else planted[samples], skin)
        return _locked(footing, settings, floor, report)

    ranges = ground_plane.pieces(motion, anatomy)
    if len(ranges) == 1 and is_loop(motion, anatomy):
        if settings.travel is Travel.AUTO and _never_steps(motion, anatomy, contacts):
            settings = replace(settings, travel=Travel.FROM_STEPS)
        return cyclically(locked, motion, anatomy)
    up, parts, carried = anatomy.up, [], np.zeros(3)
    travellers = ground_plane.travellers(motion, anatomy)
    for first, stop in ranges:
        report = stage(progress, first / len(motion), stop / len(motion))
        part = ground_plane.moved(motion.cut(first, stop), travellers, up, 0.0, carried)
        parts.append(locked(part, slice(first, stop), report))
        # The correction so far goes on across a cut, which would otherwise jump further.
        old, new = (_hips(ends(m), anatomy)[-1] for m in (part, parts[-1]))
        carried = carried + ground_plane.spatial(ground_plane.level(new - old, up), up)
    return concatenate(parts)


def lock_loop(
    loop: Motion, anatomy: Anatomy, planted: Array, travel: Travel = FOLLOWING.travel
) -> Motion:
    """For a loop that a tool has made. `planted` is (frames, 4)."""
    settings = LockSettings(travel=travel)
    return cyclically(
        lambda cycles, samples: _locked(
            Footing.of(cycles, anatomy, planted[samples], None), settings, None, silent
        ),
        loop,
        anatomy,
    )


def _never_steps(loop: Motion, anatomy: Anatomy, contacts: Contacts | None) -> bool:
    """Whether a loop travels on a foot that is always down, and so can never catch up."""
    first, last = _hips(ends(loop), anatomy)
    stances = (contacts or find_contacts(loop, anatomy)).stances(loop)
    return bool(stances.all(axis=0).any() and length(last - first) > SAME_POSE * anatomy.size)


def _hips(motion: Motion, anatomy: Anatomy) -> Array:
    return ground_plane.chain_poses(motion, anatomy.hips).heads[:, -1]


def _locked(
    footing: Footing, settings: LockSettings, floor: Floor | None, progress: Progress
) -> Motion:
    if len(footing.motion) < 3 or not footing.planted.any():
        return footing.motion
    progress(0.2)
    captured = footing.supports.hips
    footing = steadied(footing, settings.travel, level=False)
    progress(0.5)
    back = (1 - settings.strength) * (captured - footing.supports.hips) * footing.anatomy.size
    footing = footing.unpitched(settings.strength)
    firmness = Firmness(settings.strength, settings.strength)
    result = planted_feet(footing, find_surfaces(footing, floor), firmness)
    progress(1.0)
    return ground_plane.carried(result, footing.anatomy, back)
