"""Running Blender's own exporters of FBX and glTF."""

import io
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import bpy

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


def write(path: Path) -> None:
    """Exports the scene, with one take for each NLA strip."""
    exporter = operator_for(operators.export_scene, path)
    options = FBX_OPTIONS if is_fbx(path) else GLTF_OPTIONS
    run_quietly(exporter, path, options, "Blender's exporter failed ({}): try another format")


def operator_for(category: Any, path: Path) -> Any:
    name, label = ("fbx", "FBX") if is_fbx(path) else ("gltf", "glTF 2.0")
    try:
        getattr(category, name).get_rna_type()
    except KeyError:
        raise UserError(
            f'The add-on "{label} format" is off: switch it on in Preferences > Add-ons'
        ) from None
    return getattr(category, name)


def run_quietly(operator: Any, path: Path, options: Mapping[str, Any], failure: str) -> None:
    """Keeps the operator's chatter and tracebacks off the console, but for the telling line.

    `failure` is a format for that line and the file's name. Options that it lacks are left out.
    """
    known = {name: options[name] for name in options if name in operator.get_rna_type().properties}
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            operator(filepath=str(path), **known)
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line and "Location:" not in line]
        reason = "".join(lines[-1:]).removeprefix("Error: ").replace(str(path), path.name)
        raise UserError(failure.format(reason[:120].rstrip(". "), path.name)) from None
