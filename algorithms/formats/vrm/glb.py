"""Binary glTF: its two chunks, and the numbers behind an accessor."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...motion import limits
from ...motion.errors import UserError
from ...numerics.arrays import Array

MAGIC, JSON, BINARY = b"glTF", b"JSON", b"BIN\0"
FLOAT = 5126
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
# Parsed, it takes twenty times as much. An avatar's is under 1 MB.
DESCRIPTION = limits.Limit(50_000_000, "bytes of JSON")
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """For code that takes the file's word for what it holds."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (*DAMAGE, struct.error):
        raise UserError(f"{name} is damaged or cut off: copy or export it again") from None


def item(items: list[Any], index: int) -> Any:
    """Python would take a negative index."""
    if index < 0:
        raise IndexError(index)
    return items[index]


@dataclass(frozen=True, eq=False)
class Glb:
    content: dict[str, Any]
    binary: bytes

    @classmethod
    def read(cls, path: Path) -> "Glb":
        """Or glTF as text, with its one buffer inside it."""
        with path.open("rb") as file:
            magic, version, _, length, kind = struct.unpack("<4sIII4s", file.read(20))
            if magic.removeprefix(b"\xef\xbb\xbf").lstrip()[:1] == b"{":
                DESCRIPTION.check(path.stat().st_size, path.name)
                content = json.loads(path.read_bytes())
                encoded = content["buffers"][0]["uri"].split(";base64,")[1]
                return cls(content, base64.b64decode(encoded))
            if (magic, version, kind) != (MAGIC, 2, JSON) or length > path.stat().st_size:
                raise ValueError
            DESCRIPTION.check(length, path.name)
            content, binary = json.loads(file.read(length)), b""
            if head := file.read(8):
                length, binary = struct.unpack("<I4x", head)[0], file.read()
                if len(binary) < length:
                    raise ValueError
            return cls(dict(content), binary[:length])

    def to_bytes(self) -> bytes:
        text = json.dumps(self.content, separators=(",", ":")).encode()
        body = b""
        for kind, chunk, padding in ((JSON, text, b" "), (BINARY, self.binary, b"\0")):
            if padded := chunk + padding * (-len(chunk) % 4):
                body += struct.pack("<I4s", len(padded), kind) + padded
        return struct.pack("<4sII", MAGIC, 2, 12 + len(body)) + body

    def values(self, index: int) -> Array:
        """(count, width), with whole numbers taken as shares of their range."""
        accessor = item(self.content["accessors"], index)
        shape = accessor["count"], WIDTHS[accessor["type"]]
        kind = np.dtype(COMPONENTS[accessor["componentType"]])
        if shape[0] > len(self.binary):  # without a view, it is zeros of any length
            raise ValueError
        values = self._view(accessor, kind, shape) if "bufferView" in accessor else np.zeros(shape)
        values = values.astype(float)
        if sparse := accessor.get("sparse"):
            places = sparse["indices"]
            rows = self._view(places, COMPONENTS[places["componentType"]], (sparse["count"], 1))
            values[rows[:, 0]] = self._view(sparse["values"], kind, (sparse["count"], shape[1]))
        return values if kind.kind == "f" else np.maximum(values / np.iinfo(kind).max, -1)

    def _view(self, owner: dict[str, Any], kind: Any, shape: tuple[int, int]) -> Array:
        view, size = item(self.content["bufferViews"], owner["bufferView"]), np.dtype(kind).itemsize
        start, offset = view.get("byteOffset", 0), owner.get("byteOffset", 0)
        stride = view.get("byteStride", size * shape[1])
        data = memoryview(self.binary)[start : start + view["byteLength"]]
        if view["buffer"] != 0 or min(start, offset, shape[0] - 1, stride - size * shape[1]) < 0:
            raise ValueError
        if offset + stride * (shape[0] - 1) + size * shape[1] > len(data):
            raise ValueError
        return np.ndarray(shape, kind, data, offset, (stride, size))
