"""What Diagnose finds on clean and on cheap captures, and what following its advice does."""

from collections import Counter
from pathlib import Path

import numpy as np
import pairs as scorer

from ..algorithms.body.anatomy import find_anatomy
from ..algorithms.diagnosis.diagnose import diagnose
from ..algorithms.diagnosis.findings import Kind
from ..algorithms.diagnosis.movement import how_far_moved
from ..algorithms.feet.footskate import measure_footskate
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.smoothing.smoother import smooth
from ..workflows.auto import REPAIRS
from ..workflows.clean_up import clean_up
from ..workflows.settings import settings_from
from .common import load, print_table
from .in_blender import imported

SETS = {
    "optical": ("takes/*", "locomotion/*", "styles/*", "actions/*"),
    "Kinect": ("pairs/kinect*",),
    "video": ("pairs/video*",),
}


def run(captures: Path) -> None:
    found, advised, errors = [], [], []
    for name, patterns in SETS.items():
        paths = sorted(path for each in patterns for path in captures.glob(f"{each}.bvh"))
        kinds, rows, distances, minutes = Counter[Kind](), [], [], 0.0
        for path in paths:
            motion = load(path)
            anatomy = find_anatomy(motion)
            diagnosis = diagnose(motion, anatomy)
            kinds.update(finding.kind for finding in diagnosis.findings)
            minutes += motion.duration / 60
            steps, result = _with_auto(path)
            moved = 1000 * how_far_moved(motion, result, anatomy).beyond_shift
            slide = 100 * measure_footskate(result, anatomy).mean_slide
            rows.append([*(name in steps for name in REPAIRS[1:]), moved, slide])
            if (truth := path.with_suffix(".truth.npz")).exists():
                versions = motion, smooth(motion, anatomy).motion, result
                distances.append([_error(version, truth) for version in versions])
        table = np.array(rows, float)
        found.append([name, len(paths), minutes, *(kinds[kind] for kind in Kind)])
        moves, slides = table[:, 3], table[:, 4]
        spread = [
            moves.mean(),
            moves.max(),
            int((moves > 5).sum()),
            np.median(slides),
            slides.max(),
        ]
        advised.append([name, *table[:, :3].sum(axis=0).astype(int), *spread])
        if distances:
            raw, *cleaned = np.transpose(distances)
            errors.append(
                [name, *(v for e in cleaned for v in (e.sum() / raw.sum(), max(e / raw)))]
            )
    print_table("Findings", ["captures", "takes", "minutes", *(kind.value for kind in Kind)], found)
    header = ["smooth", "ground", "lock", "moved, mm", "worst", "over 5", "slide, cm/s", "worst"]
    print_table("Takes that call for a repair, and the result", ["captures", *header], advised)
    header = ["captures", "smoothed", "worst take", "as advised", "worst take"]
    print_table("Error left against the optical truth", header, errors)


def _with_auto(path: Path) -> tuple[list[str], Motion]:
    after = clean_up(imported(path), settings_from({}, ["auto"])).run().after
    return [each.step for each in after.entries], after.take.motion


def _error(motion: Motion, truth: Path) -> float:
    known = np.load(truth)
    joints = [motion.skeleton.names.index(name) for name in known["names"]]
    return scorer.distance(forward(motion).heads[:, joints], known["points"])
