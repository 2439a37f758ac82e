"""What each game engine wants of a file. docs/export.md has the sources."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..motion.errors import UserError

LONGEST_NAME = 55  # bytes: Blender keeps 63, and a number and a hint may follow


@dataclass(frozen=True)
class Space:
    unit: float  # metres
    is_y_up: bool  # then a figure faces +Z; with Z up it faces -Y, as in Blender


GLTF = Space(1.0, is_y_up=True)


@dataclass(frozen=True)
class Engine:
    label: str
    suffix: str  # of the format that suits it best
    fbx: Space
    # What it cannot have in names. Others stay, so that clips match a skeleton that it has already.
    not_in_bones: str
    not_in_nodes: str
    not_in_clips: str
    loop_hint: str = ""  # the ending of a clip's name that makes it loop
    loop_switch: str = ""  # what to tick where no file can say so
    drops_namespaces: bool = False
    top_name: str = ""  # that the node above the bones must have, so only one figure fits a file
    has_ik_bones: bool = False

    def space(self, suffix: str) -> Space:
        return self.fbx if suffix.lower() == ".fbx" else GLTF

    def bone_names(self, names: Iterable[str]) -> list[str]:
        if self.drops_namespaces:  # and has hyphens for spaces
            names = (name.rpartition(":")[2].strip().replace(" ", "-") for name in names)
        return _safe(names, self.not_in_bones, ())

    def node_names(self, names: Iterable[str], taken: Iterable[str]) -> list[str]:
        """Of meshes and top nodes. Given the name of a bone, the engine might rename the bone."""
        return _safe(names, self.not_in_nodes, taken)

    def clip_names(self, names: Iterable[str], loops: Iterable[bool]) -> list[str]:
        return [
            name + self.loop_hint * (is_loop and not name.endswith(self.loop_hint))
            for name, is_loop in zip(_safe(names, self.not_in_clips, ()), loops, strict=True)
        ]


ENGINES = {
    "UNREAL": Engine(
        "Unreal",
        ".fbx",
        Space(0.01, is_y_up=False),
        not_in_bones=r"[^\w-]",
        not_in_nodes=r"[^\w-]",
        not_in_clips=r"[^\w-]",
        loop_switch="Loop Animation",
        drops_namespaces=True,
        top_name="Armature",
        has_ik_bones=True,
    ),
    "UNITY": Engine(
        "Unity",
        ".fbx",
        GLTF,
        not_in_bones="/",
        not_in_nodes="/",
        not_in_clips=r'[/\\?<>:*|".]',
        loop_switch="Loop Time",
    ),
    "GODOT": Engine(
        "Godot",
        ".glb",
        GLTF,
        not_in_bones="[:/]",
        not_in_nodes='[.:@/"%]',
        not_in_clips='[.:@/"%,[]',
        loop_hint="-loop",
    ),
}


def engine_named(name: str | None) -> Engine | None:
    """In any case. "NONE" and the empty name stand for no engine."""
    key = (name or "NONE").upper()
    if key != "NONE" and key not in ENGINES:
        raise UserError(f'There is no preset for "{name}": choose from {", ".join(ENGINES)}')
    return ENGINES.get(key)


def _safe(names: Iterable[str], forbidden: str, taken: Iterable[str]) -> list[str]:
    """They differ also where case is ignored. A name that is safe already is the last to yield."""
    given = list(names)
    cut = (re.sub(forbidden, "_", name).encode()[:LONGEST_NAME] for name in given)
    stems = [each.decode(errors="ignore") or "_" for each in cut]
    used, found = {name.casefold() for name in taken}, list(stems)
    for index in sorted(range(len(given)), key=lambda index: stems[index] != given[index]):
        number = 1
        while found[index].casefold() in used:
            found[index] = f"{stems[index]}_{(number := number + 1)}"
        used.add(found[index].casefold())
    return found
