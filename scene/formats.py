"""Running Blender's own exporters of FBX and glTF."""

import io
import os
import re
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import bpy

from ..algorithms.formats.engines import Space
from ..algorithms.motion.errors import UserError

FBX_OPTIONS = {
    "add_leaf_bones": False,
    "bake_anim_use_all_actions": False,
    "bake_anim_simplify_factor": 0,
    "path_mode": "COPY",
    "embed_textures": True,
}
GLTF_OPTIONS = {
    "export_format": "GLB",
    "use_active_scene": True,
    "export_anim_single_armature": False,
    "export_force_sampling": False,
    "export_merge_animation": "NLA_TRACK",  # from 4.4 on; before that it is the only way
}

operators: Any = bpy.ops


def is_fbx(path: Path) -> bool:
    return path.suffix.lower() == ".fbx"


def write(path: Path, space: Space | None = None) -> None:
    """Exports the scene. With a `space`, it is in that one already, and nothing is converted."""
    options: dict[str, Any] = FBX_OPTIONS if is_fbx(path) else GLTF_OPTIONS
    if space:
        options = options | {
            "axis_up": "Y" if space.is_y_up else "Z",
            "axis_forward": "-Z" if space.is_y_up else "Y",
            "use_space_transform": False,
            # The first writes centimetres, the second the scene's unit, each with a scale of 1.
            "apply_scale_options": "FBX_SCALE_NONE" if space.unit == 0.01 else "FBX_SCALE_UNITS",
            "mesh_smooth_type": "FACE",  # Unreal warns of a mesh without smoothing groups
            "export_yup": False,
        }
    exporter = operator_for(operators.export_scene, path)
    failure = "Blender's exporter failed ({}): try another format"
    run_quietly(exporter, path, options, failure, is_writing=True)


def operator_for(category: Any, path: Path) -> Any:
    name, label = ("fbx", "FBX") if is_fbx(path) else ("gltf", "glTF 2.0")
    try:
        getattr(category, name).get_rna_type()
    except KeyError:
        raise UserError(
            f'The add-on "{label} format" is off: switch it on in Preferences > Add-ons'
        ) from None
    return getattr(category, name)


def run_quietly(
    operator: Any, path: Path, options: Mapping[str, Any], failure: str, is_writing: bool = False
) -> None:
    """Keeps the operator's chatter and tracebacks off the console, but for the telling line.

    `failure` is a format for that line and the file's name. Options that it lacks are left out.
    What the system refuses while writing is raised as the `OSError` that it was.
    """
    known = {name: options[name] for name in options if name in operator.get_rna_type().properties}
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            operator(filepath=str(path), **known)
    except RuntimeError as error:
        if is_writing and (numbers := re.findall(r"Error: \[Errno (\d+)\]", str(error))):
            raise OSError(int(numbers[-1]), os.strerror(int(numbers[-1]))) from None
        lines = [line for line in str(error).splitlines() if line and "Location:" not in line]
        reason = "".join(lines[-1:]).removeprefix("Error: ").replace(str(path), path.name)
        raise UserError(failure.format(reason[:120].rstrip(". "), path.name)) from None
