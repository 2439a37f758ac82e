"""From a .vrma file (VRMC_vrm_animation 1.0) to the motion of its humanoid."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...motion import limits, rotations
from ...motion.errors import UserError
from ...motion.kinematics import forward, world_rotations
from ...motion.model import Motion
from ...numerics.arrays import length
from ..bvh.standing import FileSpace, corrected_unit, stand
from ..capture import Capture, Performer
from ..settings import Reading
from . import humanoid, nodes
from .glb import Glb, explained, item
from .nodes import PATHS, Curve
from .normalized import normalized

EXTENSION = "VRMC_vrm_animation"


def read(path: Path, reading: Reading) -> Capture:
    name = path.name
    with explained(name):
        glb = Glb.read(path)
        if EXTENSION not in glb.content.get("extensions", {}):
            raise UserError(f"{name} is glTF without VRM's animation: end its name in .glb")
        mapped = humanoid.nodes_of(glb.content, EXTENSION, name)
        mapped = {bone: node for bone, node in mapped.items() if bone not in humanoid.EYES}
        rest, bones = nodes.at_rest(glb.content["nodes"], mapped.values(), name)
        played = _played(glb, rest, bones, name)
        places = [bones[node] for node in mapped.values()]
        resting = forward(rest).heads[0, places]
        turns = rotations.multiply(
            world_rotations(played)[:, places], rotations.inverse(world_rotations(rest)[:, places])
        )
        hips = forward(played).heads[:, places[0]]
        is_sound = np.abs(hips).max() < nodes.LOST and np.abs(length(turns) - 1).max() < 1e-3
        if not (is_sound and 1e-3 < np.ptp(resting, axis=0).max() < nodes.LOST):
            raise ValueError
        motion = normalized(tuple(mapped), resting, turns, hips, played.rate)
        warnings = _left_out(glb.content, name)
        unit = corrected_unit(stand(motion.thinned(200), FileSpace(up=(0, 1, 0))))
    if reading.life_size and unit != 1:
        warnings.append(f"{name} is scaled by {unit:g} to be life size")
    motion = stand(motion, FileSpace(unit if reading.life_size else 1, (0, 1, 0)))
    performer = Performer(motion, humanoid={bone: bone for bone in mapped})
    return Capture(
        (replace(performer, roles=humanoid.roles_of(performer.humanoid)),), None, (*warnings,)
    )


def _played(glb: Glb, rest: Motion, bones: Mapping[int, int], name: str) -> Motion:
    """The first animation, which is the one that the specification has players take."""
    animation = (glb.content.get("animations") or [{"channels": []}])[0]
    samplers = {
        (target["node"], target["path"]): item(animation["samplers"], channel["sampler"])
        for channel in animation["channels"]
        if (target := channel["target"]).get("node") in bones and target["path"] in PATHS
    }
    if not samplers:
        raise UserError(
            f"{name} does not move the body: export it again with the humanoid's motion"
        )
    counts = [
        item(glb.content["accessors"], sampler[end])["count"]
        for sampler in samplers.values()
        for end in ("input", "output")
    ]
    limits.FRAMES.check(max(counts[::2]), name)
    limits.check_poses(sum(map(abs, counts)) / 4, name)
    curves = [Curve.read(glb, {"node": n, "path": p}, each) for (n, p), each in samplers.items()]
    first, last, rate = nodes.clock(curves)
    frames = int(np.ceil((last - first) * rate - 0.05)) + 1
    limits.check_take(frames, len(bones), name)
    if frames < 2:
        raise UserError(f"{name} has only one frame: choose a capture that moves")
    played = replace(rest, rate=rate).map(lambda values: values.repeat(frames, axis=0))
    for curve in curves:
        values = curve.at(first + np.arange(frames) / rate)
        played.arrays()[PATHS.index(curve.path)][:, bones[curve.node]] = values
    return replace(played, rotations=played.rotations / length(played.rotations)[..., None])


def _left_out(content: Mapping[str, Any], name: str) -> list[str]:
    extension, animations = content["extensions"][EXTENSION], content["animations"]
    moved = {channel["target"].get("node") for channel in animations[0]["channels"]}
    groups = [extension.get("expressions", {}).get(kind, {}) for kind in ("preset", "custom")]
    face = [each for group in groups for each in group.values()] + [extension.get("lookAt", {})]
    warnings = []
    if any(each.get("node", -1) in moved for each in face):
        warnings.append(f"The expressions and the gaze in {name} are left out")
    if len(animations) > 1:
        warnings.append(f"Of the {len(animations)} animations in {name}, only the first is read")
    return warnings
