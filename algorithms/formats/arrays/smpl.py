"""The parameters of SMPL, SMPL-H and SMPL-X (Loper et al., 2015, and its successors) as motion."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...body.anatomy import Z_UP
from ...motion import gaps, limits, rotations
from ...motion.errors import UserError
from ...motion.kinematics import forward
from ...motion.model import Motion
from ...numerics.arrays import Array
from ..bvh.standing import Y_AXIS, FileSpace, stand
from ..capture import Capture, Performer
from ..tracks import FURTHEST
from . import keys
from .smpl_figure import BODY, HANDS, JAW, ORDERS, ROLES, skeleton
from .stored import Stored
from .turns import Turns, bends_like_a_body, decoders
from .upright import find_up

# Keys as `keys.plain` spells them. WHAM has both spaces, and the world's comes first.
WHOLE = (
    *("poseworld", "poses", "fullpose", "pose", "poseaa", "localrotaa", "thetas", "rot6d"),
    *("rotmat", "localrotmats"),
)
BELOW_ROOT = ("bodypose", "posebody")
ROOT = ("globalorient", "rootorient", "rootpose", "rh")
PARTS = {
    HANDS[0] + HANDS[1]: ("posehand", "handpose"),
    HANDS[0]: ("lefthandpose", "lhandpose", "poselhand"),
    HANDS[1]: ("righthandpose", "rhandpose", "poserhand"),
    JAW: ("jawpose", "posejaw"),
}
TRAVEL = (
    *("trans", "transl", "translation", "translations", "th", "roottrans", "roottransl"),
    *("bodytranslation", "rootpositions", "camtrans", "camt"),
)
MOTION_X = 322  # numbers a frame: 53 joints first, and the travel from 309 on
PCA_HANDS = (78, 87)  # EasyMocap's numbers a frame, of which the first 66 are the body's
KNEES = ("left_knee", "right_knee")
OFF_THE_FLOOR = 0.15  # metres: more than legs differ, and less than SMPL's origin from its pelvis
SAMPLES = 200
NOTE = "The skeleton has average proportions, since SMPL's licence forbids shipping its shapes"

Names = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Parameters:
    """Where in a file they are. Nothing has been read yet."""

    parts: Mapping[Names, Turns]  # by their joints; the body's comes first
    travel: Stored | None
    scaling: Stored | None  # AIST++ has its travel multiplied by this
    lacks_hands: bool  # since they are stored as principal components


def find(arrays: Mapping[str, Stored]) -> Parameters | None:
    """By the keys, which are `keys.plain`, and the shapes alone."""
    travel, lacks_hands, parts = keys.first(arrays, TRAVEL), False, {}
    for key, stored in arrays.items():
        if stored.shape[-1:] == (MOTION_X,):
            arrays = {"poses": _columns(stored, 0, 159)}
            travel = _columns(stored, 309, 312)
        elif key == "poses" and stored.shape[-1:] in [(width,) for width in PCA_HANDS]:
            arrays, lacks_hands = {**arrays, key: _columns(stored, 0, 66)}, True
    for key in (*WHOLE, *BELOW_ROOT):
        if turns := Turns.of(arrays.get(key), ORDERS):
            parts[ORDERS[turns.joints]] = turns
        elif turns := Turns.of(arrays.get(key), (21, 23) * (key in BELOW_ROOT)):
            parts[ORDERS[turns.joints + 1][1:]] = turns
        else:
            continue
        travel = arrays.get("transworld", travel) if key == "poseworld" else travel
        break
    else:
        return None
    body = next(iter(parts))
    for names, spellings in {BODY[:1]: ROOT, **PARTS}.items():
        part = keys.first(arrays, spellings)
        if turns := Turns.of(part, [len(names)]):
            parts[names] = turns
        elif part and HANDS[0][0] in names and names[0] not in body:
            lacks_hands = True
    return Parameters(parts, travel, arrays.get("scaling"), lacks_hands)


def find_unnamed(stored: Stored, name: str) -> Parameters | None:
    """An array without a telling key, by its values."""
    turns = Turns.of(stored, ORDERS)
    if not turns or turns.width != 3:
        return None
    _check_size(turns, name)
    if not bends_like_a_body(turns.values()[0], [BODY.index(knee) for knee in KNEES]):
        return None
    return Parameters({ORDERS[turns.joints]: turns}, None, None, False)


def _columns(stored: Stored, first: int, stop: int) -> Stored:
    shape = (*stored.shape[:-1], stop - first)
    return Stored(shape, stored.dtype, lambda: stored.read()[..., first:stop])


def _check_size(turns: Turns, name: str) -> None:
    people, frames = turns.size
    limits.JOINTS.check(people * turns.joints, name)
    limits.check_take(frames, people * turns.joints, name)


def read(found: Parameters, rate: float, life_size: bool, name: str) -> Capture:
    joints, body = next(iter(found.parts.items()))
    _check_size(body, name)
    if body.size[1] < 2:
        raise UserError(f"{name} has only one frame: choose a capture that moves")
    warnings = []
    if found.lacks_hands:
        warnings.append(
            f"The fingers of {name} are left out: save them as rotations, with use_pca=False"
        )
    turns, travel = _rotations(found, name), _travel(found, body.size, name)
    if travel is None:
        warnings.append(f"{name} holds no travel, so the hips stay in place: run Ground")
        travel = np.zeros((*body.size, 3))
    if BODY[0] not in turns:
        raise UserError(f'{name} lacks the turn of the pelvis: save it too, as "global_orient"')
    names = list(dict.fromkeys(n for n in (BODY[0], *joints, *turns) if n in turns))
    quats = np.stack([turns[joint] for joint in names], axis=2)
    motions = [_motion(names, *each, rate) for each in zip(quats, travel, strict=True)]
    if not (motions := [each for each in motions if not gaps.invalid(each)[:, 1].all()]):
        raise UserError(f"{name} holds no numbers, only NaN: run its model again")
    up, floor = _up_and_floor(motions[0]) if life_size else (Z_UP, 0.0)
    performers = tuple(Performer(_stood(each, up, floor), roles=ROLES) for each in motions)
    return Capture(performers, warnings=tuple(warnings), note=NOTE)


def _rotations(found: Parameters, name: str) -> dict[str, Array]:
    """Each joint's quaternions (people, frames, 4)."""
    joints, body = next(iter(found.parts.items()))
    values = body.values()
    decode = decoders(values, [joints.index(knee) for knee in KNEES])
    turns: dict[str, Array] = {}
    for names, part in found.parts.items():
        # EasyMocap leaves the root's place in the pose at zero.
        is_blank = names == BODY[:1] and BODY[0] in joints and not values[:, :, 0].any()
        if is_blank or names[0] not in turns:
            if part.size != body.size or part.width not in decode:
                raise _unlike(name)
            quats = decode[part.width](values if part is body else part.values())
            turns |= zip(names, np.moveaxis(quats, 2, 0), strict=True)
    return turns


def _travel(found: Parameters, size: tuple[int, int], name: str) -> Array | None:
    """(people, frames, 3)."""
    if not found.travel or math.prod(found.travel.shape) == 3:
        return None
    shape = found.travel.shape
    if shape[-1:] != (3,) or keys.people_and_frames(shape[:-1]) != size:
        raise _unlike(name)
    travel = keys.by_person(found.travel.numbers(), len(shape) - 1)
    with np.errstate(all="ignore"):
        travel = travel / (keys.single(found.scaling) or 1)
    return np.where((np.abs(travel) < FURTHEST).all(axis=-1, keepdims=True), travel, np.nan)


def _unlike(name: str) -> UserError:
    return UserError(f"The arrays in {name} differ in length or form: save all for the same frames")


def _motion(names: list[str], quats: Array, travel: Array, rate: float) -> Motion:
    """Along the file's axes, with the pelvis where the travel says."""
    motion = Motion.at_rest(skeleton(names), rate, len(quats)).map(np.array)
    motion.rotations[:, 1:] = quats
    motion.translations[:, 1] = travel - motion.skeleton.rest_offsets[1]
    return motion


def _up_and_floor(motion: Motion) -> tuple[Array, float]:
    """Models differ in where the travel's origin is on the body, and some have no floor at all."""
    poses, index = forward(gaps.bridged(motion).thinned(SAMPLES)), motion.skeleton.names.index
    ankles, hips, shoulders = (
        poses.heads[:, [index(f"left_{joint}"), index(f"right_{joint}")]].mean(axis=1)
        for joint in ("ankle", "hip", "shoulder")
    )
    up = find_up(poses.heads[:, 1:], ankles, hips, shoulders)
    floor = float(np.percentile((poses.tails()[:, 1:] @ up).min(axis=1), 30))
    return up, floor * (abs(floor) > OFF_THE_FLOOR)


def _stood(motion: Motion, up: Array, floor: float) -> Motion:
    """The rest pose is Y up in every file, and only the pelvis knows of the file's own up."""
    turn = rotations.multiply(rotations.between(Z_UP, Y_AXIS), rotations.between(up, Z_UP))
    quats, shifts = motion.rotations.copy(), motion.translations.copy()
    rest = motion.skeleton.rest_offsets[1]
    quats[:, 1] = rotations.multiply(turn, quats[:, 1])
    shifts[:, 1] = rotations.rotate(turn, shifts[:, 1] + rest - floor * up) - rest
    return stand(replace(motion, rotations=quats, translations=shifts), FileSpace(up=(0, 1, 0)))
