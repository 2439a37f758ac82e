"""Arrays from models: SMPL takes on a character, and how well a joint layout is told."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import bpy
import matplotlib.pyplot as plt
import numpy as np

from ..algorithms.feet.contacts import find_contacts
from ..algorithms.motion.kinematics import forward
from ..scene import takes
from ..workflows.library.folders import read_ours
from .common import PICTURES, print_table
from .editing_playback import addon
from .ground_characters import Film, draw_film
from .meshes import body_of, deformed

CHARACTER = "characters/unreal_names.glb"
PICTURED = 12  # poses of each take


def films(captures: Path) -> Iterator[tuple[str, Film]]:
    """Every frame of what the batch makes of each SMPL file."""
    with tempfile.TemporaryDirectory() as out, addon():
        words = [captures / "smpl", "--auto", "--retarget", captures / CHARACTER, "--out", out]
        batch = Path(__file__).parents[1] / "batch.py"
        subprocess.run([sys.executable, batch, *words], check=True, capture_output=True)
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


def run(captures: Path) -> None:
    rows = []
    for name, film in films(captures):
        soles = 100 * film.soles()
        off = np.abs(soles[film.planted])
        rows.append([name, (off < 1).mean(), off.max(), soles.min()])
    header = ("", "Planted soles within 1 cm", "Furthest, cm", "Lowest at any time, cm")
    print_table("SMPL through --auto onto a character", header, rows)


def draw(captures: Path) -> None:
    found = list(films(captures))
    figure, grid = plt.subplots(len(found), figsize=(10, 2 * len(found)), layout="constrained")
    for axes, (name, film) in zip(grid, found, strict=True):
        at = np.linspace(0, len(film.vertices) - 1, PICTURED).astype(int)
        shown = Film(film.vertices[at], film.triangles, film.feet, film.planted[at], film.ahead[at])
        draw_film(axes, shown, name)
    figure.savefig(PICTURES / "smpl.png", dpi=80)
