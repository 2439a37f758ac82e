"""Real captures on skinned characters: their soles' heights as Blender deforms them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from ..algorithms.feet.contacts import find_contacts
from ..algorithms.motion.kinematics import forward
from ..algorithms.numerics.arrays import Array, unit
from ..scene import skins, takes
from ..scene.characters import add_character
from .common import PICTURES, print_table
from .editing_playback import addon, ops
from .in_blender import imported
from .meshes import deformed, owners_of
from .retargeting import retarget

CHARACTERS = ("characters/unreal_names.glb", "characters/knight.glb", "exporters/cesium_man.glb")
FRAMES = 24  # of each take that are looked at
KINECT_STEP = 6  # every so many of its takes
PICTURED = ("pairs/kinect_m01_s01_e02.bvh", "pairs/video_squat.bvh")
BLUE, RED = np.array([0.55, 0.68, 0.85]), np.array([0.9, 0.15, 0.1])


@dataclass(frozen=True, eq=False)
class Film:
    vertices: Array  # (frames, count, 3)
    triangles: Array  # (count, 3)
    feet: Array  # (2, count): the vertices of each foot
    planted: Array  # (frames, 2)
    ahead: Array  # (frames, 3)

    def soles(self) -> Array:
        """(frames, 2)."""
        return np.stack([self.vertices[:, foot, 2].min(axis=1) for foot in self.feet], axis=1)


def filmed(capture: Path, rig: Path, cleaned: bool = True, frames: int = FRAMES) -> Film:
    source = imported(capture)
    if cleaned:
        ops.smooth(), ops.ground(), ops.lock_feet()
    theirs = takes.current_take(source)
    target = add_character(rig)
    retarget(source, target)
    take = takes.current_take(target)
    meshes: list[Any] = [mesh for mesh in skins.meshes_of(target) if mesh.vertex_groups]
    samples = np.linspace(2, take.timing.count - 1, frames).astype(int)
    vertices = np.array([deformed(meshes, frame) for frame in take.timing.frames()[samples]])
    starts = np.cumsum([0, *(len(mesh.data.vertices) for mesh in meshes)])
    triangles = [
        np.array([each.vertices for each in mesh.data.loop_triangles]) + start
        for mesh, start in zip(meshes, starts, strict=False)
    ]
    skeleton, owners = take.motion.skeleton, [name for mesh in meshes for name in owners_of(mesh)]
    feet = [[skeleton.names[b] for b in skeleton.subtree(leg.lower)] for leg in take.anatomy.legs]
    contacts = theirs.contacts or find_contacts(theirs.motion, theirs.anatomy)
    return Film(
        vertices,
        np.vstack(triangles),
        np.array([np.isin(owners, names) for names in feet]),
        contacts.stances(theirs.motion)[samples],
        take.anatomy.facing(forward(take.motion))[samples],
    )


def draw_film(axes: Axes, film: Film, title: str) -> None:
    """From the side, on the floor. What is more than a centimetre under it is red."""
    for column, (vertices, ahead) in enumerate(zip(film.vertices, film.ahead, strict=True)):
        view = np.array([ahead, (0, 0, 1), np.cross(ahead, (0, 0, 1))])
        corners = (vertices @ view.T)[film.triangles]
        corners[..., 0] += 0.95 * column - corners[..., 0].mean()
        corners = corners[np.argsort(corners[..., 2].mean(axis=1))]
        light = np.abs(unit(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)))[:, 2:])
        colours = np.where(corners[..., 1].min(axis=1, keepdims=True) < -0.01, RED, BLUE)
        colours = colours * (0.5 + 0.5 * light)
        axes.add_collection(PolyCollection(corners[..., :2], color=colours, linewidths=0.1))
    axes.axhline(0, color="0.2", linewidth=0.7)
    axes.set_title(title, loc="left", fontsize=9)
    axes.set_aspect("equal")
    axes.autoscale_view()
    axes.axis("off")


def real_files(captures: Path) -> list[Path]:
    others = [*captures.glob("pairs/video*.bvh"), *captures.glob("exporters/*.bvh")]
    kinect = sorted(captures.glob("pairs/kinect*.bvh"))[::KINECT_STEP]
    return kinect + sorted(path for path in others if path.stem != "dog")


def run(captures: Path) -> None:
    rows = []
    with addon():
        for rig in CHARACTERS:
            films = [filmed(path, captures / rig) for path in real_files(captures)]
            soles = 100 * np.vstack([film.soles() for film in films])
            # A foot that is held still at knee height is not on the floor.
            standing = np.vstack([film.planted for film in films]) & (soles < 20)
            off = np.abs(soles[standing])
            rows.append([Path(rig).stem, (off < 1).mean(), off.max(), soles.min()])
    header = ("", "Planted soles within 1 cm", "Furthest, cm", "Lowest at any time, cm")
    print_table("Retargeted after Smooth, Ground and Lock Feet", header, rows)


def draw(captures: Path) -> None:
    figure, grid = plt.subplots(len(PICTURED), figsize=(10, 4.6), layout="constrained")
    with addon():
        for axes, name in zip(grid, PICTURED, strict=True):
            film = filmed(captures / name, captures / CHARACTERS[0], frames=10)
            draw_film(axes, film, Path(name).stem)
    figure.savefig(PICTURES / "ground.png", dpi=80)
