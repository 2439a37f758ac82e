"""Running Blender's own importers of FBX and glTF."""

import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import bpy

from ..algorithms.motion.errors import UserError
from .announced import BINARY_FBX, WIDE_FBX, check_limits
from .formats import is_fbx, operator_for, operators, run_quietly
from .timing import scene_fps

OLDEST_FBX = 7100  # that the importer written in Python reads


def read(path: Path, options: Mapping[str, Any] | None = None) -> float:
    """Imports the file, and gives the number of frames that a second of its keys has taken."""
    render = bpy.context.scene.render
    rate = render.fps, render.fps_base
    is_old = is_fbx(path) and _is_old_fbx(path)
    if is_old and bpy.app.version < (4, 5):
        raise UserError(
            f"{path.name} is ASCII FBX or older than FBX 2011, which Blender reads only from 4.5 "
            "on: use a newer Blender, or export the file again as binary FBX or BVH"
        )
    check_limits(path)
    importer = operators.wm.fbx_import if is_old else operator_for(operators.import_scene, path)
    try:
        # The importers written in Python ignore the base or misread it.
        render.fps_base = 1
        failure = "{1} is damaged or cut off ({0}): copy or export it again"
        run_quietly(importer, path, {"disable_bone_shape": True, **(options or {})}, failure)
        return scene_fps() if is_old else render.fps
    finally:
        render.fps, render.fps_base = rate


def _is_old_fbx(path: Path) -> bool:
    """Refuses what is no FBX, and text that stops inside a block, which is read without a word."""
    with path.open("rb") as file:
        head = file.read(2048)
        if head.startswith(BINARY_FBX) and len(head) == 2048:
            version = int.from_bytes(head[len(BINARY_FBX) :][:4], "little")
            if not _is_whole(file, 8 if version >= WIDE_FBX else 4):
                raise UserError(f"{path.name} is damaged or cut off: copy or export it again")
            return version < OLDEST_FBX
        if b"FBXHeaderExtension:" not in head:
            raise UserError(f"{path.name} is cut off or is not FBX: copy or export it again")
        file.seek(0)
        blocks = iter(lambda: file.read(1 << 20), b"")
        if sum(block.count(b"{") - block.count(b"}") for block in blocks) > 0:
            raise UserError(f"{path.name} is cut off: copy or export it again")
    return True


def _is_whole(file: BinaryIO, width: int) -> bool:
    """Each top record starts with the offset of the next, and the last one's is 0."""
    size, at = file.seek(0, io.SEEK_END), len(BINARY_FBX) + 4
    while at + width <= size:
        file.seek(at)
        following = int.from_bytes(file.read(width), "little")
        if following <= at:
            return following == 0
        at = following
    return False
