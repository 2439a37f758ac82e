"""How much an FBX or glTF file says it holds, read before Blender takes the memory for it."""

import json
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from ..algorithms.motion import limits

BINARY_FBX = b"Kaydara FBX Binary  \0\x1a\0"  # followed by the version
WIDE_FBX = 7500  # from which offsets take eight bytes
FBX_CURVES, GLTF_CURVES = 9, 3  # the most that one bone has


def check_limits(path: Path) -> None:
    """A file that makes no sense here is left to the importer, which says what is wrong with it."""
    damage = (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error)
    with path.open("rb") as file, suppress(*damage):
        is_fbx = file.read(len(BINARY_FBX)) == BINARY_FBX
        if is_fbx or path.suffix.lower() != ".fbx":
            joints, keys = _in_fbx(file) if is_fbx else _in_gltf(file)
            limits.JOINTS.check(joints, path.name)
            limits.FRAMES.check(max(keys, default=0), path.name)
            limits.check_poses(sum(keys) / (FBX_CURVES if is_fbx else GLTF_CURVES), path.name)


def _in_gltf(file: BinaryIO) -> tuple[int, list[int]]:
    """The number of joints, and that of each curve's keys."""
    file.seek(0)
    magic, length = struct.unpack("<4s8xI4x", file.read(20))
    if magic != b"glTF":
        file.seek(0)
    content = json.loads(file.read(min(length, _size(file)) if magic == b"glTF" else -1))
    joints = max((len(skin["joints"]) for skin in content.get("skins", ())), default=0)
    samplers = (each for clip in content.get("animations", ()) for each in clip["samplers"])
    return joints, [content["accessors"][each["input"]]["count"] for each in samplers]


def _in_fbx(file: BinaryIO) -> tuple[int, list[int]]:
    (version,) = struct.unpack("<I", file.read(4))
    head = struct.Struct("<QQQB" if version >= WIDE_FBX else "<IIIB")
    size = _size(file)

    def records(at: int, end: int) -> Iterator[tuple[bytes, bytes, int, int]]:
        """Each one's name, the start of its properties, and where its children start and end."""
        while at + head.size <= end:
            file.seek(at)
            following, _, length, letters = head.unpack(file.read(head.size))
            children = at + head.size + letters + length
            if not children <= following <= end:
                return
            yield file.read(letters), file.read(min(length, 1024)), children, following
            at = following

    joints, keys = 0, []
    for name, _, first, last in records(file.tell(), size):
        for kind, properties, start, end in records(first, last) if name == b"Objects" else ():
            joints += kind == b"Model" and properties.endswith(b"LimbNode")
            for part, array, _, _ in records(start, end) if kind == b"AnimationCurve" else ():
                if part == b"KeyTime":
                    keys.append(struct.unpack_from("<I", array, 1)[0])
    return joints, keys


def _size(file: BinaryIO) -> int:
    return Path(file.name).stat().st_size
