"""Made-up skin markers and tracked joints on a take whose true joints are known.

The places are written apart from the solver's sites, and each is off by a seeded amount.
"""

from dataclasses import replace

import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.formats.tracks import PointTracks
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, length, unit

JOINTS = tuple(
    f"{side}_{role}"
    for side in ("left", "right")
    for role in ("thigh", "shin", "foot", "upper_arm", "forearm", "hand")
)
BONES = tuple(  # the same, as a solved skeleton names them
    f"{bone}.{side}"
    for side in "LR"
    for bone in ("Thigh", "Shin", "Foot", "UpperArm", "Forearm", "Hand")
)
# Name, bone, and the share of its length; then metres outwards, forwards and along it.
_SIDED = (
    *(("ASI", "hips", 0, 0.125, 0.08, 0.07), ("PSI", "hips", 0, 0.05, -0.11, 0.11)),
    *(("FHD", "head", 0, 0.06, 0.09, 0.1), ("BHD", "head", 0, 0.07, -0.07, 0.09)),
    *(("SHO", "collar", 1, 0.055, 0, 0), ("UPA", "upper_arm", 0.55, 0.05, -0.02, 0)),
    *(("ELB", "upper_arm", 1, 0.045, 0, 0), ("FRM", "forearm", 0.45, 0.04, 0, 0)),
    *(("WRA", "forearm", 1, 0.01, 0.04, -0.01), ("WRB", "forearm", 1, 0.01, -0.04, -0.01)),
    *(("FIN", "hand", 0, 0.025, 0, 0.08), ("THI", "thigh", 0.6, 0.085, 0.02, 0)),
    *(("KNE", "thigh", 1, 0.06, 0, 0), ("TIB", "shin", 0.5, 0.06, 0.02, 0)),
    *(("ANK", "shin", 1, 0.045, 0, 0), ("HEE", "foot", 0, 0, -0.065, 0.03)),
    *(("TOE", "foot", 0, 0, 0.14, 0.03), ("MT5", "foot", 0, 0.05, 0.11, 0.045)),
)
_MIDDLE = (
    *(("C7", "chest", 1, 0, -0.07, 0.07), ("T10", "chest", 1, 0, -0.12, -0.17)),
    *(("CLAV", "chest", 1, 0, 0.07, 0.0), ("STRN", "chest", 1, 0, 0.12, -0.15)),
)
_COCO = dict(zip(("hip", "knee", "ankle", "shoulder", "elbow", "wrist"), range(6), strict=True))


def true_joints(motion: Motion) -> Array:
    """The places (frames, 12, 3) of `JOINTS`."""
    roles, names = find_anatomy(motion).roles(), motion.skeleton.names
    return forward(motion).heads[:, [names.index(roles[joint]) for joint in JOINTS]]


def tracked_joints(motion: Motion, noise: float = 0.0, seed: int = 0) -> PointTracks:
    """The twelve joints of the limbs, under COCO's names."""
    names = tuple(f"{side}_{joint}" for side in ("left", "right") for joint in _COCO)
    joints = true_joints(motion)
    return PointTracks(
        names, joints + np.random.default_rng(seed).normal(0, noise, joints.shape), motion.rate
    )


def skin_markers(motion: Motion, misplaced: float = 0.008, seed: int = 0) -> PointTracks:
    """Plug-in Gait's, with a fifth metatarsal. The rest pose must stand along Z."""
    random, skeleton, roles = (
        np.random.default_rng(seed),
        motion.skeleton,
        find_anatomy(motion).roles(),
    )
    rest, poses = forward(Motion.at_rest(skeleton)), forward(motion)
    bones = {role: skeleton.names.index(name) for role, name in roles.items()}
    at, up = {role: rest.heads[0, bone] for role, bone in bones.items()}, np.array([0.0, 0.0, 1.0])
    ahead = unit(np.cross(at["left_thigh"] - at["right_thigh"], up))
    middle = (at["left_upper_arm"] + at["right_upper_arm"]) / 2
    size = length(at["left_thigh"] - at["left_shin"]) + length(at["left_shin"] - at["left_foot"])
    names, paths = [], []
    for side, sign, rows in (("left", 1, _SIDED), ("right", -1, _SIDED), ("", 1, _MIDDLE)):
        joint = {role.removeprefix(f"{side}_"): place for role, place in at.items()}
        for name, part, share, out, forwards, along in rows:
            start, axis, outwards = joint.get(part, middle), up, sign * np.cross(up, ahead)
            bone = bones.get(f"{side}_{part}") or bones.get(part, 0)
            if part == "hips":
                start = (at["left_thigh"] + at["right_thigh"]) / 2
            elif part == "chest":
                start = middle
            elif part == "collar":
                start, outwards = joint["upper_arm"], up
                bone = skeleton.parents[bones[f"{side}_upper_arm"]]
            elif part == "foot":
                axis = -up
            elif part != "head":
                chain = ["thigh", "shin", "foot", "upper_arm", "forearm", "hand", "hand"]
                end = joint[chain[chain.index(part) + 1]]
                axis = unit(end - (joint["forearm"] if part == "hand" else start))
                start, outwards = start + share * (end - start), sign * np.cross(ahead, axis)
            place = start + size / 0.84 * (out * outwards + forwards * ahead + along * axis)
            place += random.normal(0, misplaced, 3)
            offset = np.linalg.solve(rest.axes[0, bone], place - rest.heads[0, bone])
            names.append(side[:1].upper() + name)
            paths.append(poses.heads[:, bone] + poses.axes[:, bone] @ offset)
    positions = np.stack(paths, axis=1)
    return PointTracks(
        tuple(names), positions + random.normal(0, 5e-4, positions.shape), motion.rate
    )


def solved_joints(motion: Motion) -> Array:
    return forward(motion).heads[:, [motion.skeleton.names.index(bone) for bone in BONES]]


def unnamed(tracks: PointTracks) -> PointTracks:
    return replace(tracks, names=tuple(f"M{number:02}" for number in range(len(tracks.names))))


def damaged(tracks: PointTracks, seed: int) -> PointTracks:
    """A tenth of the samples removed in gaps of 0.5 s, and two markers swapped for a third."""
    random, places, gap = (
        np.random.default_rng(seed),
        tracks.positions.copy(),
        round(tracks.rate / 2),
    )
    frames, markers = places.shape[:2]
    pair, first = random.choice(markers, 2, replace=False), random.integers(frames * 2 // 3)
    span = slice(first, first + frames // 3)
    places[span, pair] = places[span, pair[::-1]]
    wanted = np.isnan(places).mean() + 0.1
    while np.isnan(places).mean() < wanted:
        first = random.integers(frames - gap)
        places[first : first + gap, random.integers(markers)] = np.nan
    return replace(tracks, positions=places)
