"""The character that plays a game set."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...algorithms.body import ground_plane, rooting, transfer
from ...algorithms.body.anatomy import Anatomy, find_anatomy
from ...algorithms.feet.contacts import require_feet
from ...algorithms.feet.soles import Skin
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward
from ...algorithms.motion.model import OBJECT, Motion, Skeleton
from ...algorithms.numerics.arrays import Array
from ...algorithms.retargeting.adjusting import Adjustments
from ...algorithms.retargeting.body import Body
from ...algorithms.retargeting.bone_map import BoneMap
from ...algorithms.retargeting.retarget import Kept, Styled, retarget
from ...scene import controls, roots
from ...scene.puppets import Puppet
from ...scene.soles import read_skin
from ..retargeting.matching import Character

ASTRAY = np.radians(45)  # the planted feet of a stubby character bend its knees by up to this


@dataclass(frozen=True, eq=False)
class Performed:
    motion: Motion
    anatomy: Anatomy
    body: Body
    driven: list[str]  # the bones to key
    floor: float
    faults: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cast:
    """Plain data. Its rig has a root bone, which the armature gets when the clips are written."""

    character: Character
    skin: Skin | None
    bone_map: BoneMap
    adjustments: Adjustments
    warnings: tuple[str, ...]

    @classmethod
    def read(cls, armature: Object, bone_map: BoneMap, adjustments: Adjustments) -> Cast:
        character, warnings = Character.read(armature), []
        puppet, take = character.puppet, character.take
        usual = take.anatomy if take else _resting_anatomy(character)
        require_feet(usual)
        if held := controls.overruled(
            armature, puppet.rig, usual.roles().values(), limits_too=False
        ):
            raise UserError(
                f'A constraint or driver would overrule the keys on "{held[0]}" of '
                f'"{armature.name}": turn it off'
            )
        if not rooting.has_root(usual):
            try:
                rig = roots.rooted_rig(armature, puppet.rig)
                puppet = Puppet(rig, frozenset(map(roots.shifted, puppet.animated)))
                character = replace(character, puppet=puppet, take=take and roots.rooted(take))
            except UserError as error:
                warnings.append(f"The travel stays on the hips. {str(error).partition(':')[0]}.")
        skin = read_skin(armature, puppet.rig, _resting_anatomy(character))
        warnings += usual.warnings(armature.name)
        return cls(character, skin, bone_map, character.adjusted(adjustments), tuple(warnings))

    @property
    def puppet(self) -> Puppet:
        return self.character.puppet

    @property
    def home(self) -> Array:
        return forward(self.puppet.rest()).heads[0, OBJECT]

    def perform(self, motion: Motion, anatomy: Anatomy) -> Performed:
        """A take of its own skeleton is only put on it, whatever that rests like."""
        character, rest = self.character, self.puppet.rest()
        if own := _as_own(motion, rest.skeleton):
            motion = _on_object(own, rest)
            anatomy = find_anatomy(motion, anatomy.roles(), skinned=character.skinned)
            return Performed(motion, anatomy, Body(anatomy, rest), [*motion.skeleton.names[1:]], 0)
        source = Body.performing(motion, anatomy)
        body, bone_map = character.matched(source, self.bone_map)
        mapped = {own: other for own, other in bone_map.items() if other}
        styled = Styled(self.adjustments, ("RELAXED", "RELAXED"))
        result = retarget(motion, source, body, mapped, Kept(skin=self.skin), styled=styled)
        toes = [body.skeleton.names[leg.toe] for leg in body.anatomy.legs if leg.toe and self.skin]
        return Performed(
            result.motion,
            find_anatomy(result.motion, body.anatomy.roles(), skinned=character.skinned),
            body,
            [*mapped, *toes, *result.posed],
            float(self.home @ body.anatomy.up) if body.stands else 0.0,
            tuple(
                f"The {each.part.value.lower()} is {np.degrees(each.angle):.0f}° off the take's"
                for each in result.strays
                if each.angle > ASTRAY
            ),
        )


def _resting_anatomy(character: Character) -> Anatomy:
    return find_anatomy(character.puppet.rest(), character.roles, skinned=character.skinned)


def _as_own(motion: Motion, skeleton: Skeleton) -> Motion | None:
    """With the bones in the skeleton's order, if it has them just so, or with a root above."""
    if (root := skeleton.names[rooting.ROOT]) not in motion.skeleton.names:
        motion = rooting.under_root(motion, root)
    if transfer.hierarchy(motion.skeleton) != transfer.hierarchy(skeleton):
        return None
    theirs, order = motion.skeleton, [*map(motion.skeleton.names.index, skeleton.names)]
    theirs = replace(
        skeleton,
        placement=theirs.placement,
        rest_rotations=theirs.rest_rotations[order],
        rest_offsets=theirs.rest_offsets[order],
    )
    return (
        transfer.reordered(motion, theirs) if rooting.is_same_skeleton(theirs, skeleton) else None
    )


def _on_object(motion: Motion, rest: Motion) -> Motion:
    """The same poses in the world, with the object as the character's is, and so standing still."""
    poses = forward(motion)
    result = replace(motion.map(np.array), skeleton=rest.skeleton)
    for values, placed in zip(result.arrays(), rest.arrays(), strict=True):
        values[:, OBJECT] = placed[0, OBJECT]
    size = np.cbrt(
        np.linalg.det(forward(rest).axes[0, OBJECT]) / np.linalg.det(poses.axes[0, OBJECT])
    )
    for bone in rest.skeleton.children()[OBJECT]:
        result = ground_plane.posed(
            result, bone, size * poses.heads[:, bone], size * poses.axes[:, bone]
        )
    return result
