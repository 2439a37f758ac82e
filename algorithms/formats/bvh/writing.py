"""Writing a BVH file."""

from pathlib import Path

import numpy as np

from ...numerics.progress import Progress, silent
from .model import Bvh, Joint, Vector

ROWS_AT_ONCE = 1000


def write(bvh: Bvh, path: Path, progress: Progress = silent) -> None:
    row = " ".join(["%.6f"] * bvh.values.shape[1]) + "\n"
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("\n".join(_hierarchy(bvh.joints)))
        file.write(f"\nMOTION\nFrames: {len(bvh.values)}\nFrame Time: {1 / bvh.rate:.9f}\n")
        for first in range(0, len(bvh.values), ROWS_AT_ONCE):
            progress(first / len(bvh.values))
            block = bvh.values[first : first + ROWS_AT_ONCE].round(6) + 0.0  # no "-0.000000"
            file.write(row * len(block) % tuple(block.ravel().tolist()))


def _offset(vector: Vector) -> str:
    return "OFFSET " + " ".join(np.format_float_positional(float(v), trim="0") for v in vector)


def _hierarchy(joints: tuple[Joint, ...]) -> list[str]:
    lines = ["HIERARCHY"]
    unclosed: list[int] = []

    def add(*texts: str) -> None:
        lines.extend("\t" * len(unclosed) + text for text in texts)

    def close_down_to(parent: int) -> None:
        while unclosed and unclosed[-1] != parent:
            if site := joints[unclosed[-1]].end_site:
                add("End Site", "{", "\t" + _offset(site), "}")
            unclosed.pop()
            add("}")

    for index, joint in enumerate(joints):
        close_down_to(joint.parent)
        add(f"{'JOINT' if unclosed else 'ROOT'} {joint.name}", "{")
        unclosed.append(index)
        add(_offset((0, 0, 0) if joint.hides_offset else joint.offset))
        add(" ".join(["CHANNELS", str(len(joint.channels)), *joint.channels]))
    close_down_to(-1)
    return lines
