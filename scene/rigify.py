"""A generated Rigify rig as a plain skeleton, and that skeleton's motion as keys on its controls.

Both the FK and the IK controls get keys, so the rig's switches can stay as the animator has them.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.motion.kinematics import forward
from ..algorithms.motion.model import Motion, Skeleton
from ..algorithms.retargeting.controls import Controls, Follower, IkLimb, simplified
from .rig import Rig

STEM = re.compile(r"(.*?)((?:[._-][LR])?(?:\.\d+)?)$")  # "thigh" and ".L", "spine" and ".001"


def is_generated(armature: Object) -> bool:
    return armature.data.get("rig_id") is not None and "torso" in armature.pose.bones


def _tagged(name: str, tag: str) -> str:
    return STEM.sub(lambda match: match[1] + tag + match[2], name, count=1)


def _originals(armature: Object) -> dict[str, str]:
    """The bone of the metarig, as the rig holds it, that each control of the body moves."""
    bones, found = armature.data.bones, {}
    originals = [bone for bone in bones if bone.name.startswith("ORG-")]
    for bone in originals:
        names = (_tagged(bone.name[4:], "_fk"), bone.name[4:])
        if control := next((name for name in names if name in bones), None):
            found[control] = bone.name
    for control in {"neck", "head"} & set(bones.keys()):
        there = [b for b in originals if _meet(b.head_local, bones[control].head_local, b)]
        if there:
            found[control] = min(there, key=_depth).name
    return {
        control: name
        for control, name in found.items()
        if not any(above.name == found.get("head") for above in bones[name].parent_recursive)
    }


def _depth(bone: Any) -> int:
    return len(bone.parent_recursive)


def _meet(a: Any, b: Any, bone: Any) -> bool:
    return bool((a - b).length < 1e-3 * bone.length)


def _parent(bone: Any, originals: Mapping[str, str], bones: Any) -> str | None:
    """The control above in the metarig, whose hierarchy generating has partly replaced."""
    controls = {name: control for control, name in originals.items()}
    if not (bone.parent and bone.parent.name[:4] in ("ORG-", "DEF-")):
        joined = (
            c for n, c in controls.items() if _meet(bones[n].tail_local, bone.head_local, bone)
        )
        return next(joined, None)
    above = bones.get("ORG-" + bone.parent.name[4:])
    return above and (controls.get(above.name) or _parent(above, originals, bones))


def _follower(bone: Any, index: Mapping[str, int]) -> Follower:
    """What those constraints do that still act when the unkeyed controls are at rest."""
    twin = "ORG-" + bone.name[4:] if bone.name.startswith("DEF-") else None
    follower = Follower(index.get(twin or "") or index[bone.parent.name if bone.parent else ""])
    for each in bone.constraints if not twin else ():
        if not each.enabled or not each.influence:
            continue
        if each.type == "ARMATURE":
            parent = next((t.subtarget for t in each.targets if t.weight > 0.5), "")
            follower = replace(follower, parent=index.get(parent, 0))
        elif each.type == "COPY_ROTATION" and each.owner_space == "WORLD":
            follower = replace(follower, copies=index.get(each.subtarget), share=each.influence)
        elif each.type == "DAMPED_TRACK":
            follower = replace(follower, tracks=index.get(each.subtarget))
    return follower


@dataclass(frozen=True, eq=False)
class Rigify:
    skeleton: Skeleton  # the body alone, with each bone named after its FK control
    controls: Controls

    @classmethod
    def read(cls, armature: Object, rig: Rig) -> Rigify:
        bpy.context.view_layer.update()  # the switches reach the constraints through drivers
        bones, whole = armature.data.bones, rig.skeleton
        index = {name: number for number, name in enumerate(whole.names)}
        originals = _originals(armature)
        parents = {c: _parent(bones[name], originals, bones) for c, name in originals.items()}
        skeleton = simplified(whole, {c: index[name] for c, name in originals.items()}, parents)
        own = {name: number for number, name in enumerate(skeleton.names) if number}
        keyed = {index[name]: bone for name, bone in own.items()}
        # The torso turns with the bone that ends at its pivot, so that no FK control has to move.
        under = [n for n in own if [b.name for b in bones[n].parent_recursive[1:2]] == ["torso"]]
        keyed[index["torso"]] = min((own[name] for name in under), default=1)
        limbs = []
        for name, bone in own.items():
            if "_fk" in name and (twin := index.get(name.replace("_fk", "_ik"))):
                pole = index.get(name.replace("_fk", "_ik_target"))
                chain = skeleton.subtree(bone)
                if pole and len(chain) > 2:
                    limbs.append(IkLimb(twin, pole, bone, chain[1], chain[2]))
                else:
                    keyed[twin] = bone
        followers = [
            Follower(0),
            *(_follower(armature.pose.bones[n], index) for n in whole.names[1:]),
        ]
        carried = {index[name]: own[control] for control, name in originals.items()}
        rest = forward(Motion.at_rest(replace(whole, placement=np.eye(4))))
        return cls(skeleton, Controls(rest, tuple(followers), keyed, carried, tuple(limbs)))
