"""Bone maps in JSON files."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...algorithms.motion.errors import UserError
from ...algorithms.retargeting.adjusting import Adjustments
from ...algorithms.retargeting.bone_map import BoneMap
from ..files import written_whole
from ..options import checked
from ..presets import read_json
from .adjustments import OPTIONS, TURN

PLAIN, ADJUSTED = 1, 2  # versions; a map without adjustments still opens in the first release


def adjustments_from(stored: Mapping[str, Any]) -> Adjustments:
    numbers = dict(stored)
    if not isinstance(turns := numbers.pop("turns", {}), Mapping):
        raise UserError('"turns" must give three numbers for each bone that it names')
    values: dict[str, Any] = checked(OPTIONS, numbers)
    values["turns"] = {name: TURN.checked(name, turn) for name, turn in turns.items()}
    return Adjustments(**values)


def read_map(path: Path) -> tuple[dict[str, str], Adjustments]:
    stored: Any = read_json(path, ADJUSTED)
    match stored:
        case {"version": int(), "bones": dict(bones)} if all(
            isinstance(name, str) for name in bones.values()
        ) and isinstance(adjusted := stored.get("adjustments", {}), dict):
            try:
                return bones, adjustments_from(adjusted)
            except UserError as error:
                raise UserError(f"{path.name}: {error}") from None
    example = json.dumps({"version": PLAIN, "bones": {"target bone": "source bone"}})
    raise UserError(f"{path.name} is not a bone map: write it as {example}")


def write_map(path: Path, bone_map: BoneMap, adjustments: Adjustments) -> None:
    stored: dict[str, object] = {"version": PLAIN, "bones": dict(bone_map)}
    if adjustments != Adjustments():
        stored |= {"version": ADJUSTED, "adjustments": asdict(adjustments)}
    elif not any(bone_map.values()):
        raise UserError("The bone map is empty: press Match Bones first")
    with written_whole(path) as temporary:
        text = json.dumps(stored, indent=2, ensure_ascii=False)
        temporary.write_text(text + "\n", encoding="utf-8")
