"""VRM's humanoid: its bones, their tree, and the roles that they give."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

from ...motion.errors import UserError
from .glb import item

SIDES = ("left", "right")
TRUNK = ("hips", "spine", "chest", "upperChest", "neck", "head")
LEG = ("UpperLeg", "LowerLeg", "Foot", "Toes")
ARM = ("Shoulder", "UpperArm", "LowerArm", "Hand")
FINGERS = {
    "thumb": ("ThumbMetacarpal", "ThumbProximal", "ThumbDistal"),
    **{
        finger.lower(): tuple(finger + joint for joint in ("Proximal", "Intermediate", "Distal"))
        for finger in ("Index", "Middle", "Ring", "Little")
    },
}
EYES = ("leftEye", "rightEye")  # an animation has a gaze instead
REQUIRED = ("hips", "spine", "head", *(s + bone for s in SIDES for bone in LEG[:3] + ARM[1:]))
_CHAINS = [
    TRUNK,
    *(("hips", *(side + bone for bone in LEG)) for side in SIDES),
    *(("upperChest", *(side + bone for bone in ARM)) for side in SIDES),
    *((f"{s}Hand", *(s + bone for bone in bones)) for s in SIDES for bones in FINGERS.values()),
    *(("head", bone) for bone in ("jaw", *EYES)),
]
PARENTS = {"hips": ""} | {bone: above for chain in _CHAINS for above, bone in pairwise(chain)}
_LIMB_ROLES = ("thigh", "shin", "foot", "toe", "upper_arm", "forearm", "hand")
ROLES = {"hips": "hips", "head": "head"} | {
    f"{side}_{role}": side + bone
    for side in SIDES
    for role, bone in zip(_LIMB_ROLES, LEG + ARM[1:], strict=True)
}
OLD_THUMB = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


def parent_of(bone: str, present: Collection[str]) -> str:
    """The nearest one that is there, and empty for the hips."""
    bone = PARENTS[bone]
    return bone if not bone or bone in present else parent_of(bone, present)


def roles_of(bones: Mapping[str, str]) -> dict[str, str]:
    """From the name of each humanoid bone to that of each role."""
    chest = bones[parent_of("neck", bones)]
    return {"chest": chest} | {role: bones[bone] for role, bone in ROLES.items() if bone in bones}


def nodes_of(content: Mapping[str, Any], extension: str, name: str) -> dict[str, int]:
    """Each humanoid bone's node, parents first, by the names of VRM 1.0."""
    listed = content["extensions"][extension].get("humanoid", {}).get("humanBones", {})
    if isinstance(listed, list):  # VRM 0.x, in which -1 is no node
        listed = {each["bone"]: each for each in listed if each.get("node", -1) >= 0}
    if extension == "VRM" or any(bone.endswith("ThumbIntermediate") for bone in listed):
        renamed = {side + old: side + new for side in SIDES for old, new in OLD_THUMB.items()}
        listed = {renamed.get(bone, bone): each for bone, each in listed.items()}
    nodes = {bone: listed[bone]["node"] for bone in PARENTS if listed.get(bone)}
    if missing := [bone for bone in REQUIRED if bone not in nodes]:
        raise UserError(
            f'{name} has no humanoid bone "{missing[0]}", which VRM requires: '
            "export it again with the whole humanoid"
        )
    if len({id(item(content["nodes"], node)) for node in nodes.values()}) < len(nodes):
        raise UserError(f"{name} has one node for two humanoid bones: correct its humanoid")
    return nodes
