"""From a BVH file's units and axes to a figure that stands upright at life size, and back."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...body.anatomy import Z_UP, Anatomy, find_anatomy
from ...body.trunk import span
from ...motion import gaps, rotations
from ...motion.errors import UserError
from ...motion.kinematics import forward
from ...motion.model import Motion, Skeleton
from ...numerics.arrays import Array, length
from ...numerics.progress import Progress, silent
from . import reading
from .model import Bvh, to_motion
from .performers import performers

Y_AXIS = np.array([0.0, 1.0, 0.0])
USUAL_LEG = 0.85  # metres from hip to ankle
METRIC_UNITS = (1.0, 0.01, 0.001)
OTHER_UNITS = (0.1, 0.0254, 0.0254 / 0.45)  # decimetres, inches, and the unit of Acclaim's ASF
MISTAKEN_UNITS = (0.001, 0.01, 0.0254, 100.0)
SHORTEST_BONE = 0.02  # of the skeleton's size; Blender deletes bones of no length


@dataclass(frozen=True)
class FileSpace:
    """How a file's coordinates become the scene's."""

    unit: float = 1.0  # metres
    up: tuple[float, ...] = (0.0, 0.0, 1.0)  # in the file's axes

    def matrix(self) -> Array:
        """(3, 3), from the file to the scene."""
        return self.unit * rotations.to_matrix(rotations.between(np.array(self.up), Z_UP))


Performer = tuple[Bvh, FileSpace, Motion]  # its part of a file, the units and axes, and it upright


def guess_space(motion: Motion) -> FileSpace:
    """A known unit that gives a plausible leg is preferred, so performers keep their heights."""
    sample = gaps.bridged(motion).thinned(200)
    anatomy = find_anatomy(sample, usual_up=Y_AXIS)
    up = tuple(anatomy.up.tolist())
    if not anatomy.is_biped:
        return FileSpace(min(METRIC_UNITS, key=lambda unit: abs(np.log(unit * anatomy.size))), up)
    exact = USUAL_LEG / _leg_length(sample, anatomy)
    return FileSpace(_known_unit(exact, METRIC_UNITS + OTHER_UNITS) or exact, up)


def corrected_unit(motion: Motion) -> float:
    """For a format with units: 1, unless a biped is life size in centimetres or the like."""
    anatomy = find_anatomy(motion)
    if not anatomy.is_biped:
        return 1.0
    return _known_unit(USUAL_LEG / _leg_length(motion, anatomy), MISTAKEN_UNITS) or 1.0


def _leg_length(motion: Motion, anatomy: Anatomy) -> float:
    return span(forward(motion), anatomy.legs[0]) or 1.0


def _known_unit(exact: float, units: tuple[float, ...]) -> float | None:
    """The one that gives the leg a plausible length, if any."""
    unit = min(units, key=lambda unit: abs(np.log(unit / exact)))
    return unit if 0.75 < unit / exact < 1.3 else None


def stand(motion: Motion, space: FileSpace) -> Motion:
    """A file's motion in the scene's space, on bones that point along their own Y axes."""
    skeleton = motion.skeleton
    tips = skeleton.tips.copy()
    size = _rough_size(skeleton)
    for bone, parent in enumerate(skeleton.parents[1:], 1):
        if length(tips[bone]) < 0.1 * SHORTEST_BONE * size:
            direction = tips[parent] if parent else np.array(space.up)
            tips[bone] = direction / length(direction) * SHORTEST_BONE * size
        elif not parent and bone in skeleton.parents:
            tips[bone] *= min(1, size / length(tips[bone]))  # a root does not reach far hips

    upright = rotations.between(np.array(space.up), Z_UP)
    in_armature = rotations.between(Y_AXIS, rotations.rotate(upright, tips))
    in_armature[0] = rotations.IDENTITY
    to_bone = rotations.multiply(rotations.inverse(in_armature), upright)
    parents = np.maximum(skeleton.parents, 0)
    bones = Skeleton(
        skeleton.names,
        skeleton.parents,
        rest_rotations=rotations.multiply(rotations.inverse(in_armature[parents]), in_armature),
        rest_offsets=rotations.rotate(to_bone[parents], skeleton.rest_offsets) * space.unit,
        tips=Y_AXIS * length(tips)[:, None] * space.unit,
    )
    matrices = rotations.to_matrix(to_bone)
    quats = motion.rotations.copy()
    quats[..., 1:] = _turned(matrices, quats[..., 1:])
    return replace(
        motion,
        skeleton=bones,
        rotations=rotations.continuous(quats),
        translations=_turned(matrices * space.unit, motion.translations),
        scales=1 + _turned(matrices**2, motion.scales - 1),
    )


def _rough_size(skeleton: Skeleton) -> float:
    """Long bones come in pairs. A single longest offset may be the way from a root to the hips."""
    offsets = np.sort(length(skeleton.rest_offsets[np.array(skeleton.parents) > 0]))
    ends = length(np.delete(skeleton.tips, np.maximum(skeleton.parents, 0), axis=0))
    return 2.5 * float(ends.max(initial=offsets[:-1].max(initial=0)) or offsets.sum()) or 1.0


def _turned(matrices: Array, vectors: Array) -> Array:
    """Each bone's vectors (frames, bones, 3) times that bone's matrix."""
    return (vectors.swapaxes(0, 1) @ matrices.swapaxes(1, 2)).swapaxes(0, 1)


def read_all(
    path: Path, life_size: bool = True, progress: Progress = silent, least: int = 2
) -> list[Performer]:
    """The file must have at `least` that many frames."""
    bvh = reading.read(path, progress)
    if len(bvh.values) < least:
        raise UserError(f"{path.name} has only one frame: choose a capture that moves")
    parts = performers(bvh)
    motions = [to_motion(part) for part in parts]
    spaces = [guess_space(motion) if life_size else FileSpace() for motion in motions]
    space = min(spaces, key=lambda each: each.unit)  # a child beside an adult stays a child
    return [
        (part, space, stand(motion, space)) for part, motion in zip(parts, motions, strict=True)
    ]


def read(
    path: Path, life_size: bool = True, progress: Progress = silent, least: int = 2
) -> Performer:
    """The first performer."""
    return read_all(path, life_size, progress, least)[0]
