"""From a normalised humanoid's motion to a .vrma file."""

from typing import Any

import numpy as np

from ...motion import rotations
from ...motion.model import Motion
from ...numerics.arrays import Array
from .glb import FLOAT, WIDTHS, Glb
from .reading import EXTENSION


def to_bytes(motion: Motion, name: str) -> bytes:
    """Every bone has a rotation, so that none keeps the pose of what was played before."""
    skeleton, views = motion.skeleton, []
    chunks: list[bytes] = []
    accessors: list[dict[str, Any]] = []
    kinds = {width: kind for kind, width in WIDTHS.items()}

    def accessor(values: Array) -> int:
        start = sum(map(len, chunks))
        chunks.append(values.astype("<f4").tobytes())
        views.append({"buffer": 0, "byteOffset": start, "byteLength": len(chunks[-1])})
        described: dict[str, Any] = {"componentType": FLOAT, "type": kinds[values.shape[1]]}
        accessors.append({"bufferView": len(accessors), "count": len(values), **described})
        return len(accessors) - 1

    times = (np.arange(len(motion)) / motion.rate).astype(np.float32)[:, None]
    accessor(times)
    accessors[0] |= {"min": times[0].tolist(), "max": times[-1].tolist()}
    quats = np.roll(rotations.continuous(rotations.normalize(motion.rotations)), -1, axis=-1)
    curves = [(0, "translation", skeleton.rest_offsets[1] + motion.translations[:, 1])]
    curves += [(bone - 1, "rotation", quats[:, bone]) for bone in range(1, len(skeleton))]
    samplers = [{"input": 0, "output": accessor(values)} for *_, values in curves]
    channels = [
        {"sampler": number, "target": {"node": node, "path": path}}
        for number, (node, path, _) in enumerate(curves)
    ]
    nodes = [
        {"name": skeleton.names[bone], "translation": skeleton.rest_offsets[bone].round(7).tolist()}
        | ({"children": [child - 1 for child in children]} if children else {})
        for bone, children in enumerate(skeleton.children())
        if bone
    ]
    bones = {bone: {"node": node} for node, bone in enumerate(skeleton.names[1:])}
    content = {
        "asset": {"version": "2.0", "generator": "Smooth & Segment"},
        "extensionsUsed": [EXTENSION],
        "extensions": {EXTENSION: {"specVersion": "1.0", "humanoid": {"humanBones": bones}}},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "animations": [{"name": name, "samplers": samplers, "channels": channels}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": sum(map(len, chunks))}],
    }
    return Glb(content, b"".join(chunks)).to_bytes()
