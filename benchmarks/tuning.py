"""Splice's tuning: punches of one performer put in the place of another's."""

from itertools import permutations
from pathlib import Path

import numpy as np

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.motion.resampling import resample
from ..algorithms.numerics.arrays import Array, length
from ..algorithms.numerics.progress import silent
from ..algorithms.retargeting.retarget import performed_like
from ..algorithms.retrieval.regions import UPPER
from ..algorithms.retrieval.settings import Fit, Settings
from ..algorithms.retrieval.splice import splice
from ..algorithms.retrieval.tuning import arm_angles, raised_shares
from .common import load, print_table

SECONDS, RATE = 3.0, 30.0
PUNCHES = {  # the seconds at which they start
    "takes/86_01": (17, 34.5),
    "takes/86_05": (39,),
    "actions/13_17": (2, 8),
    "actions/143_23": (1, 4),
}
WAYS = {
    "none": Settings(UPPER, Fit.SCALE),
    "automatic": Settings(UPPER, Fit.SCALE, auto_tuning=True),
    "always": Settings(UPPER, Fit.SCALE, tuning=1.0),
}


def clips(captures: Path) -> list[tuple[Motion, Anatomy]]:
    found = []
    for name, starts in PUNCHES.items():
        motion = resample(load(captures / f"{name}.bvh"), RATE)
        anatomy = find_anatomy(motion)
        found += [
            (motion.cut(round(s * RATE), round((s + SECONDS) * RATE)), anatomy) for s in starts
        ]
    return found


def wrists(motion: Motion, anatomy: Anatomy) -> Array:
    poses = forward(motion)
    return np.stack([arm.points(poses)[:, 2] for arm in anatomy.arms], axis=1)


def run(captures: Path) -> None:
    scores, low = [], []
    for (query, anatomy), (other, theirs) in permutations(clips(captures), 2):
        source = other if theirs is anatomy else performed_like(other, theirs, query, {}, silent)
        results, words = zip(
            *(splice(query, anatomy, source, (0, len(query)), way) for way in WAYS.values()),
            strict=True,
        )
        wanted, plain = np.sort(arm_angles(query, anatomy, query), axis=0), results[0]
        low += ["both" in words[1] or side in words[1] for side in ("left", "right")]
        for side in (0, 1):
            row = []
            for result in results:
                angles, own = (
                    arm_angles(each, anatomy, query)[:, side] for each in (result, plain)
                )
                moved = length(wrists(result, anatomy) - wrists(plain, anatomy))[:, side]
                off = np.degrees(np.abs(np.sort(angles) - wanted[:, side]).mean())
                share = raised_shares(result, query, anatomy)[side]
                row.append([share, off, np.corrcoef(angles, own)[0, 1], 100 * moved.mean()])
            scores.append(row)
    rows = [
        [f"{chosen.sum()} that {verdict}", way, *np.array(scores)[chosen, at].mean(axis=0)]
        for verdict, chosen in (("fail", np.array(low)), ("pass", ~np.array(low)))
        for at, way in enumerate(WAYS)
    ]
    header = ["over the middle", "off the query's angles, °", "correlation", "wrist moved, cm"]
    print_table("Arms, by the paper's test", ["arms", "tuning", *header], rows)
