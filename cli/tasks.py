"""What a worker is asked to do, and what it hands back."""

import json
from collections.abc import Generator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from ..algorithms.formats.settings import Reading
from ..workflows.options import Value

SCHEMA = 1
FORMATS = ("blend", "bvh", "fbx", "glb", "vrma")
DEMO = "demo"

Report = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    """All that decides what is made of an input."""

    steps: tuple[str, ...]
    settings: Mapping[str, Value]  # by the names that presets use
    bones: tuple[str, ...]  # to smooth; none means all
    formats: tuple[str, ...]
    fps: float | None
    clips: bool
    life_size: bool
    retarget: str | None  # the character's file
    bone_map: Mapping[str, str]
    adjustments: Mapping[str, Any] = field(default_factory=dict)  # that came with the bone map
    engine: str | None = None  # whose preset FBX and glTF results follow
    input_fps: float | None = None  # of arrays that do not say
    joint_layout: str = "AUTO"
    all_performers: bool = False

    @property
    def reading(self) -> Reading:
        return Reading(self.life_size, self.input_fps or 0.0, self.joint_layout)


@dataclass(frozen=True)
class Task:
    """Its paths are absolute, so that they hold on any machine with the same storage."""

    source: Path | None  # None for the demo take
    out: Path
    name: str  # of its outputs within `out`, with forward slashes and no suffix
    recipe: Recipe
    limits: float  # multiplies the size limits
    timeout: float  # seconds without progress after which it counts as hung

    @property
    def source_name(self) -> str:
        return self.source.name if self.source else DEMO

    @property
    def character(self) -> Path | None:
        return Path(self.recipe.retarget) if self.recipe.retarget else None

    def output(self, suffix: str) -> Path:
        return self.out / f"{self.name}.{suffix}"

    def outputs(self) -> list[Path]:
        return [self.output(suffix) for suffix in ("json", *self.recipe.formats)]

    @property
    def clips_folder(self) -> Path:
        return self.output("clips")

    def to_line(self) -> str:
        return json.dumps(asdict(self), default=str)

    @classmethod
    def from_line(cls, line: str) -> "Task":
        fields = json.loads(line)
        for name in ("steps", "bones", "formats"):
            fields["recipe"][name] = tuple(fields["recipe"][name])
        fields["recipe"], fields["out"] = Recipe(**fields["recipe"]), Path(fields["out"])
        fields["source"] = fields["source"] and Path(fields["source"])
        return cls(**fields)


@dataclass(frozen=True)
class Result:
    report: Report  # the keys that come of the work; `reports` adds those that name the task
    preview: str = ""  # for the player in index.html
    staged: Mapping[str, str] = field(default_factory=dict)  # each file's place, and where it waits


News = Generator[tuple[Task, Result] | None, None, None]
"""Each task as it ends, and None now and then while none does."""


def failure(error: str) -> Result:
    return Result({"status": "failed", "error": error})
