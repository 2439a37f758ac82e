"""From a raw clip to its repaired motion, its mirror image and its steps."""

from dataclasses import dataclass, replace

import numpy as np

from ..body import ground_plane
from ..body.anatomy import SAMPLES, Z_UP, Anatomy
from ..body.cycles import is_loop, repeated
from ..body.limbs import tail
from ..body.mass import centre_of_mass
from ..body.trunk import body_size
from ..editing.mirror import mirror, plane_of
from ..editing.symmetry import reflection
from ..feet.contacts import Contacts, find_contacts, foot_points, require_feet
from ..feet.lock import FOLLOWING, lock_feet
from ..motion.errors import UserError
from ..motion.kinematics import Poses, forward
from ..motion.model import Motion
from ..motion.resampling import resample
from ..numerics.arrays import Array, runs
from ..numerics.filters import averaged, running
from ..numerics.progress import Progress, silent, stage
from ..smoothing.smoother import smooth
from .pieces import SWAPPED, Cutting, Trajectory, cut
from .support import find_phases

RATE = 60.0  # at which examples are kept, whatever they were captured at
SHORTEST = 0.3  # seconds that can hold a step
SKID_SECONDS = 0.02
DOWN = 0.02  # sizes above the floor
THICKEST_SOLE = 0.04  # sizes
FLOOR_SECONDS = 0.4  # the blur on the height of the floor, which is seldom quite level


@dataclass(frozen=True, eq=False)
class Clip:
    """A continuous stretch at `RATE`, in which the balls of planted feet are at height 0."""

    name: str
    motion: Motion
    trajectory: Trajectory
    cutting: Cutting
    height: float  # at which the balls were
    sole: float  # how far that was above the floor
    balls: Array  # (frames, 2, 3), in sizes
    mirrored: bool = False


def require_biped(anatomy: Anatomy) -> None:
    require_feet(anatomy)
    if not anatomy.is_biped:
        raise UserError("This rig goes on all fours: locomotion needs a body on two legs")
    if anatomy.up @ Z_UP < 1:
        raise UserError("The body does not stand along Z: rotate the armature upright")


def sized_for_walking(motion: Motion, anatomy: Anatomy) -> Anatomy:
    """Measured up to the wrists, because the length of the fingers says nothing about steps."""
    hands = (arm.end for arm in anatomy.arms if arm.end is not None)
    fingers = {bone for hand in hands for bone in anatomy.skeleton.subtree(hand)[1:]}
    bones = [bone for bone in anatomy.body if bone not in fingers]
    return replace(anatomy, size=body_size(forward(motion.thinned(SAMPLES)), anatomy.hips, bones))


def analyse(
    name: str, motion: Motion, anatomy: Anatomy, progress: Progress = silent
) -> tuple[Clip, ...]:
    """Each continuous stretch of the motion, followed by its mirror image if it has steps."""
    require_biped(anatomy)
    motion = repeated(motion, 3) if is_loop(motion, anatomy) else motion
    motion = smooth(motion, anatomy, progress=stage(progress, 0, 0.6)).motion
    clips: list[Clip] = []
    for first, stop in ground_plane.pieces(motion, anatomy):
        if stop - first > SHORTEST * motion.rate:
            part = motion.cut(first, stop)
            part = resample(part, RATE).cut(0, int(part.duration * RATE + 1e-6) + 1)
            clips += _analysed(name, part, anatomy)
        progress(0.6 + 0.4 * stop / len(motion))
    return tuple(clips)


def _analysed(name: str, motion: Motion, anatomy: Anatomy) -> list[Clip]:
    contacts = find_contacts(motion, anatomy)
    planted = contacts.stances(motion)
    if not planted.any():
        return []
    heights = foot_points(forward(motion), anatomy)[:, 1::2, 2]
    floor = _floor(heights, planted)
    contacts = _without_skids(contacts, motion, (heights - floor[:, None]) / anatomy.size)
    bones = ground_plane.travellers(motion, anatomy, anatomy.hips)
    motion = lock_feet(
        ground_plane.moved(motion, bones, Z_UP, 0, -floor[:, None] * Z_UP),
        anatomy,
        contacts,
        FOLLOWING,
    )

    poses = forward(motion)
    balls, centre, trajectory = _measures(poses, anatomy)
    cutting = cut(find_phases(planted, balls, centre, RATE), centre[:, 2], trajectory)
    feet = [leg.toe or leg.end or leg.lower for leg in anatomy.legs]
    tips = np.stack([tail(poses, bone)[:, 2] for bone in feet], axis=1)
    sole = float(np.clip(-np.median(tips[planted]), 0, THICKEST_SOLE * anatomy.size))
    clip = Clip(name, motion, trajectory, cutting, float(np.median(floor)), sole, balls)
    return [clip, _mirrored(clip, poses, anatomy)] if cutting.pieces else [clip]


def _without_skids(contacts: Contacts, motion: Motion, heights: Array) -> Contacts:
    """A runner's toe is down before it has stopped, so it is held for a little longer."""
    mask = contacts.mask(motion)
    mask[:, 1::2] |= running(mask[:, 1::2], round(SKID_SECONDS * RATE)).any(axis=-1) & (
        heights < DOWN
    )
    return Contacts.from_mask(mask, RATE)


def _measures(poses: Poses, anatomy: Anatomy) -> tuple[Array, Array, Trajectory]:
    centre = centre_of_mass(poses, anatomy) / anatomy.size
    joints = np.hstack([limb.points(poses)[:, 1:] for limb in anatomy.legs + anatomy.arms])
    trajectory = Trajectory.of(
        centre, ground_plane.headings(poses, anatomy), joints / anatomy.size, RATE
    )
    return foot_points(poses, anatomy)[:, 1::2] / anatomy.size, centre, trajectory


def _floor(heights: Array, planted: Array) -> Array:
    """The height (frames,) at which the balls of the feet (frames, 2) rest."""
    rests = sorted(
        ((first + stop) / 2, np.percentile(heights[first:stop, side], 25))
        for side in (0, 1)
        for first, stop in runs(planted[:, side])
    )
    samples, levels = np.transpose(rests)
    return averaged(np.interp(np.arange(len(heights)), samples, levels), FLOOR_SECONDS * RATE)


def _mirrored(clip: Clip, poses: Poses, anatomy: Anatomy) -> Clip:
    """The footprints are mirrored exactly. Unequal legs reach them when they are posed."""
    normal, origin = plane = plane_of(clip.motion, poses, anatomy)
    motion, origin = mirror(clip.motion, anatomy, plane=plane), origin / anatomy.size
    balls = (clip.balls[:, ::-1] - origin) @ reflection(normal) + origin
    trajectory = clip.trajectory.mirrored(complex(*origin[:2]), complex(*normal[:2]) * 1j)
    pieces = tuple(
        replace(p, string=p.string.translate(SWAPPED), turning=-p.turning)
        for p in clip.cutting.pieces
    )
    cutting = replace(clip.cutting, pieces=pieces)
    return Clip(clip.name, motion, trajectory, cutting, clip.height, clip.sole, balls, True)
