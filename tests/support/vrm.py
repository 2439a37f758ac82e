"""VRM files, taken apart and put together without the add-on's code."""

import json
import struct

import numpy as np


def unpacked(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def packed(path, content, binary):
    text = json.dumps(content).encode()
    text, binary = text + b" " * (-len(text) % 4), binary + bytes(-len(binary) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(binary), b"BIN\0") + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return path


def values(content, binary, accessor):
    """Of floats that lie close together."""
    accessor = content["accessors"][accessor]
    view = content["bufferViews"][accessor["bufferView"]]
    found = np.frombuffer(binary, "<f4", view["byteLength"] // 4, view["byteOffset"])
    return found.reshape(accessor["count"], -1).astype(float)


def appended(content, binary, array):
    """The new accessor, and the longer binary."""
    array = np.array(array, "<f4") if np.asarray(array).dtype != np.int16 else array
    kind = {"componentType": 5122, "normalized": True} if array.dtype == np.int16 else {}
    view = {"buffer": 0, "byteOffset": len(binary), "byteLength": array.nbytes}
    content["accessors"].append(
        {"bufferView": len(content["bufferViews"]), "count": len(array), "componentType": 5126}
        | {"type": "SCALAR" if array.ndim == 1 else f"VEC{array.shape[1]}", **kind}
    )
    content["bufferViews"].append(view)
    return len(content["accessors"]) - 1, binary + array.tobytes()
