"""What Diagnose finds on clean and on cheap captures, and what following its advice does."""

import time
from collections import Counter
from pathlib import Path

import numpy as np
import pairs as scorer

from ..algorithms.body.anatomy import Anatomy, find_anatomy
from ..algorithms.diagnosis.diagnose import diagnose
from ..algorithms.diagnosis.findings import Kind
from ..algorithms.diagnosis.movement import how_far_moved
from ..algorithms.diagnosis.needs import Needs
from ..algorithms.feet.footskate import measure_footskate
from ..algorithms.feet.grounding import ground
from ..algorithms.feet.lock import lock_feet
from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion
from ..algorithms.restoring.restore import restore
from ..algorithms.smoothing.smoother import smooth
from .common import load, print_table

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
            needs = diagnosis.needs
            result = _advised(motion, anatomy, needs)
            moved = 1000 * how_far_moved(motion, result, anatomy).beyond_shift
            slide = 100 * measure_footskate(result, anatomy).mean_slide
            rows.append([needs.smooth, needs.ground, needs.lock_feet, moved, slide])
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
    _speed(load(captures / "takes" / "86_02.bvh"))


def _advised(motion: Motion, anatomy: Anatomy, needs: Needs) -> Motion:
    motion = restore(motion, anatomy).motion if needs.restore else motion
    motion = smooth(motion, anatomy).motion if needs.smooth else motion
    motion = ground(motion, anatomy).motion if needs.ground else motion
    return lock_feet(motion, anatomy) if needs.lock_feet else motion


def _error(motion: Motion, truth: Path) -> float:
    known = np.load(truth)
    joints = [motion.skeleton.names.index(name) for name in known["names"]]
    return scorer.distance(forward(motion).heads[:, joints], known["points"])


def _speed(motion: Motion) -> None:
    anatomy, rows = find_anatomy(motion), []
    for part in (motion.cut(0, len(motion) // 4), motion):
        times = [time.process_time()]
        diagnosis = diagnose(part, anatomy)
        times.append(time.process_time())
        _ = diagnosis.needs
        rows.append([len(part), *np.diff([*times, time.process_time()])])
    print_table("Processor seconds on 86_02", ["frames", "diagnose", "needs"], rows)
