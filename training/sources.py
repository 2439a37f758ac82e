"""Reading what is learned from: the CMU corpus, or any folder of BVH files."""

import csv
import json
from collections.abc import Container, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.formats.bvh import standing
from ..algorithms.learned import encoding
from ..algorithms.motion import gaps, rotations
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, Skeleton
from ..algorithms.numerics.arrays import Array
from ..algorithms.numerics.procrustes import nearest_rotation

RADIANS, CENTIMETRES = 0.001, 0.02  # of one step in the corpus's files
KEPT_OUT = ("kinect_m*_s05_*", "video_*")  # the pairs that the benchmark reports on


@dataclass(frozen=True, eq=False)
class Clip:
    description: str
    performer: str
    points: Array  # as `encoding` has them
    error: Array | None = None  # of a tracker: the points less the truth; NaN where it is unknown


def read_folder(folder: Path) -> list[Clip]:
    """A BVH file is described by its name. One with a `.truth.npz` beside it is a tracker's."""
    if (folder / "takes.csv").exists():
        return list(_corpus_clips(folder))
    clips = []
    for path in sorted(path for path in folder.rglob("*") if path.suffix.lower() == ".bvh"):
        truth = path.with_suffix(".truth.npz")
        if truth.exists() and any(map(path.match, KEPT_OUT)):
            continue
        try:
            clips.append(_bvh_clip(path, truth))
        except UserError as error:
            print(f"Left out {path.name}: {error}")
    return clips


def corpus(
    folder: Path, split: str, only: Container[str] | None = None
) -> Iterator[tuple[dict[str, str], Motion]]:
    """Each take's row of the index, and its motion: upright, in metres."""
    body = json.loads((folder / "skeleton.json").read_text(encoding="utf-8"))
    offsets, parents = np.array(body["offsets"]), np.array(body["parents"])
    tips = [
        body["tips"].get(str(bone)) or offsets[parents == bone].mean(axis=0)
        for bone in range(len(parents))
    ]
    skeleton = Skeleton.from_bones(body["names"], body["parents"], offsets, np.array(tips, float))
    with (folder / "takes.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
    for row in (row for row in rows if only is None or row["take"] in only):
        with np.load(folder / f"{row['subject']}.npz") as stored:
            values = stored[row["take"]].cumsum(axis=1).T
        motion = Motion.at_rest(skeleton, float(row["fps"]), len(values)).map(np.array)
        motion.translations[:, 1] = values[:, :3] * CENTIMETRES
        turns = values[:, 3:].reshape(len(values), -1, 3) * RADIANS
        motion.rotations[:, 1:] = rotations.from_rotvec(turns)
        yield row, standing.stand(motion, standing.FileSpace(0.01, (0, 1, 0)))


def _corpus_clips(folder: Path) -> Iterator[Clip]:
    anatomy = None
    for row, motion in corpus(folder, "train"):
        anatomy = anatomy or find_anatomy(motion)  # all share one skeleton
        yield Clip(row["description"], row["subject"], encoding.encode(motion, anatomy).points)


def _bvh_clip(path: Path, truth: Path) -> Clip:
    motion = gaps.bridged(standing.read(path)[2])
    anatomy = find_anatomy(motion)
    if not encoding.knows(anatomy):
        raise UserError("it is not of a biped with arms")
    encoded = encoding.encode(motion, anatomy)
    if not truth.exists():
        return Clip(path.stem, path.parent.name, encoded.points)
    with np.load(truth) as known:
        bones = [motion.skeleton.names.index(name) for name in known["names"]]
        misses = _misses(forward(motion).heads[:, bones], known["points"])
    error = np.full((len(motion), encoding.POINTS, 3), np.nan)
    limbs = zip(anatomy.legs + anatomy.arms, encoding.LEGS + encoding.ARMS, strict=True)
    places = {anatomy.hips: encoding.PELVIS}
    for limb, points in limbs:
        places |= dict(zip((limb.upper, limb.lower, limb.end or -1), points, strict=False))
    for column, bone in enumerate(bones):
        if bone in places:
            error[:, places[bone]] = misses[:, column] @ np.linalg.inv(encoded.to_world)
    error = encoding.at_model_rate(error, motion.rate).astype(np.float32)
    return Clip(path.stem, path.parent.name, encoded.points, error)


def _misses(points: Array, truth: Array) -> Array:
    """Two systems have their own axes and their own idea of a joint, so neither counts."""
    ours, theirs = (each.reshape(-1, 3) - each.mean(axis=(0, 1)) for each in (points, truth))
    misses = points - truth @ nearest_rotation(theirs.T @ ours)
    return misses - misses.mean(axis=0)
