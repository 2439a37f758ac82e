"""Arrays from models: SMPL takes on a character, and how well a joint layout is told."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.feet.contacts import find_contacts
from ..algorithms.formats.arrays import contents
from ..algorithms.formats.arrays.joints import readings
from ..algorithms.formats.arrays.layouts import LAYOUTS
from ..algorithms.formats.arrays.stored import opened
from ..algorithms.formats.settings import Reading
from ..algorithms.motion import gaps
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import Array
from ..scene import takes
from ..workflows.library.folders import read_ours
from .common import PICTURES, print_table
from .editing_playback import addon
from .ground_characters import Film, draw_film
from .meshes import body_of, deformed

CHARACTER = "characters/unreal_names.glb"
LEG, ARM = ("hip", "knee", "ankle"), ("shoulder", "elbow", "wrist")
PICTURED = 12  # poses of each take


def films(captures: Path) -> Iterator[tuple[str, Film]]:
    """Every frame of what the batch makes of each SMPL file."""
    with tempfile.TemporaryDirectory() as out, addon():
        words = [captures / "smpl", "--auto", "--retarget", captures / CHARACTER, "--out", out]
        batch = Path(__file__).parents[1] / "batch.py"
        subprocess.run([sys.executable, batch, *map(str, words)], check=True, capture_output=True)
        for path in sorted(Path(out).glob("*.blend")):
            bpy.ops.wm.open_mainfile(filepath=str(path))
            take = takes.current_take(bpy.context.object)
            meshes, triangles, owners = body_of(take.armature)
            skeleton = take.motion.skeleton
            feet = [
                [skeleton.names[b] for b in skeleton.subtree(g.lower)] for g in take.anatomy.legs
            ]
            motion, anatomy = read_ours(captures / "smpl" / f"{path.stem}.npz")
            yield (
                path.stem,
                Film(
                    np.array([deformed(meshes, frame) for frame in take.timing.frames()]),
                    triangles,
                    np.array([np.isin(owners, names) for names in feet]),
                    find_contacts(motion, anatomy).stances(motion),
                    take.anatomy.facing(forward(take.motion)),
                ),
            )


def real_joints(captures: Path) -> Iterator[dict[str, Array]]:
    """Every real biped's joints (frames, 3), by the names of the layouts."""
    for path in sorted([*captures.glob("*/*.bvh"), *captures.glob("smpl/*.npz")]):
        motion, anatomy = read_ours(path)
        if anatomy.is_biped and anatomy.arms and anatomy.head:
            poses = forward(gaps.bridged(motion).cut(1).thinned(300))
            found = {
                "pelvis": poses.heads[:, anatomy.hips],
                "thorax": poses.heads[:, anatomy.chest],
            }
            for limbs, joints in ((anatomy.legs, LEG), (anatomy.arms, ARM)):
                for side, limb in zip(("left", "right"), limbs, strict=True):
                    paths = limb.points(poses).swapaxes(0, 1)
                    found |= {f"{side}_{j}": p for j, p in zip(joints, paths, strict=False)}
            found["spine"] = (found["pelvis"] + found["thorax"]) / 2
            yield found | {"head": poses.heads[:, anatomy.head]}


def layouts(captures: Path, file: Path) -> Iterator[list[object]]:
    """Along any axes. The points of the face scatter about the head, and tell nothing."""
    random, bodies = np.random.default_rng(0), list(real_joints(captures))
    for noise in (0.0, 0.02, 0.05):
        for key in ("COCO", "H36M"):
            tally, names, misfits = np.zeros(4, int), LAYOUTS[key].names, []
            for body in bodies:
                near = body["head"] + random.normal(0, 0.04, (len(names), *body["head"].shape))
                true = np.stack([body.get(name, near[n]) for n, name in enumerate(names)], axis=1)
                axes = np.eye(3)[random.permutation(3)] * random.choice([-1, 1], 3)
                np.save(file, (true + random.normal(0, noise, true.shape)) @ axes)
                with opened(file) as arrays:
                    found = {j.layout.names: j.misfit for j in readings(arrays[""], "")}
                misfits.append([found.pop(names), *found.values()])
                with suppress(UserError):
                    tracks: Any = contents.read(file, Reading(rate=30))
                    is_mirrored = any("mirror" in line for line in tracks.warnings)
                    tally += [
                        1,
                        tracks.names == names,
                        np.allclose(tracks.up, axes[2]),
                        is_mirrored == (np.linalg.det(axes) < 0),
                    ]
            worst, best_other = np.max(misfits, axis=0)[0], np.min(misfits, axis=0)[1]
            yield [key, round(1000 * noise), len(bodies), *tally, worst, best_other]


def run(captures: Path) -> None:
    header = ("", "Noise, mm", "Takes", "Read", "Layout right", "Up right", "Handedness right")
    with tempfile.TemporaryDirectory() as folder:
        found = layouts(captures, Path(folder, "joints.npy"))
        print_table("17 joints", (*header, "Worst misfit", "Best in the wrong order"), found)
    rows = []
    for name, film in films(captures):
        soles = 100 * film.soles()
        off = np.abs(soles[film.planted])
        rows.append([name, (off < 1).mean(), off.max(), soles.min()])
    columns = ("", "Planted soles within 1 cm", "Furthest, cm", "Lowest at any time, cm")
    print_table("SMPL through --auto onto a character", columns, rows)


def draw(captures: Path) -> None:
    found = list(films(captures))
    figure, grid = plt.subplots(len(found), figsize=(10, 2 * len(found)), layout="constrained")
    for axes, (name, film) in zip(grid, found, strict=True):
        at = np.linspace(0, len(film.vertices) - 1, PICTURED).astype(int)
        shown = Film(film.vertices[at], film.triangles, film.feet, film.planted[at], film.ahead[at])
        draw_film(axes, shown, name)
    figure.savefig(PICTURES / "smpl.png", dpi=80)
