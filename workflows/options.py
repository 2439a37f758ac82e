"""`Option`: one setting, for operators, the panel, presets and flags alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..algorithms.motion.errors import UserError

LAST_FRAME = 1_048_574  # Blender's
SECONDS = {"subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE"}
DISTANCE = {"subtype": "DISTANCE"}

Value = bool | int | float | str | tuple[float, ...]


@dataclass(frozen=True)
class Option:
    """Its type is that of its default. A tuple is a place in the world."""

    label: str
    description: str
    default: Value
    least: float = -math.inf
    most: float = math.inf
    choices: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # labels, descriptions
    look: Mapping[str, Any] = field(default_factory=dict)  # more arguments for Blender's property
    names: str = ""  # what a text is the name of: "objects", "actions" or "bones"
    of_one_take: bool = False  # so that presets leave it out
    once: bool = False  # an operator does not offer the last value again
    has_flag: bool = True
    shared: bool = False  # several steps have it, with one control in the panel and one flag

    def checked(self, name: str, value: object) -> Value:
        default = self.default
        if isinstance(default, bool):
            if isinstance(value, bool):
                return value
            wanted = "true or false"
        elif isinstance(default, str):
            if isinstance(value, str) and (not self.choices or value.upper() in self.choices):
                return value.upper() if self.choices else value
            wanted = " or ".join(choice.lower() for choice in self.choices) or "a name"
        elif isinstance(default, tuple):
            if isinstance(value, list | tuple) and len(value) == 3 and all(map(self._fits, value)):
                return tuple(map(float, value))
            wanted = "three numbers"
        else:
            kind = type(default)
            if isinstance(value, int | kind) and self._fits(value):
                return kind(value)
            wanted = f"a {'whole ' * (kind is int)}number"
            wanted += f" from {self.least:,}" * (self.least > -math.inf)
            wanted += f" to {self.most:,}" * (self.most < math.inf)
        raise UserError(f'"{name}" must be {wanted}, not {value!r:.40}')

    def _fits(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return self.least <= value <= self.most and abs(value) < 1e38  # single precision


Options = Mapping[str, Option]


def frame_range(note: str = "", **more: Any) -> dict[str, Option]:
    return {
        f"frame_{end.lower()}": Option(
            end, f"{which} frame{note}", default, -LAST_FRAME, LAST_FRAME, of_one_take=True, **more
        )
        for end, which, default in (("Start", "First", 1), ("End", "Last", 250))
    }


def checked(options: Options, values: Mapping[str, object]) -> dict[str, Value]:
    """The values as their options' types. An unknown name or a value out of range is refused."""
    for name in values:
        if name not in options:
            raise UserError(f'There is no setting "{name:.40}": correct its name, or remove it')
    return {name: options[name].checked(name, value) for name, value in values.items()}
