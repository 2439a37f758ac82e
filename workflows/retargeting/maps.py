"""Bone maps in JSON files."""

import json
from collections.abc import Mapping
from pathlib import Path

from ...algorithms.motion.errors import UserError
from ...algorithms.retargeting.bone_map import BoneMap
from ..files import written_whole
from ..presets import VERSION, read_json


def read_map(path: Path) -> dict[str, str]:
    match read_json(path):
        case {"version": int(), "bones": dict(bones)} if all(
            isinstance(name, str) for name in bones.values()
        ):
            return bones
    example = json.dumps({"version": VERSION, "bones": {"target bone": "source bone"}})
    raise UserError(f"{path.name} is not a bone map: write it as {example}")


def write_map(path: Path, bone_map: BoneMap) -> None:
    if not any(bone_map.values()):
        raise UserError("The bone map is empty: press Match Bones first")
    stored: Mapping[str, object] = {"version": VERSION, "bones": dict(bone_map)}
    with written_whole(path) as temporary:
        text = json.dumps(stored, indent=2, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8")
