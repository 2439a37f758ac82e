"""The character that is to get a take, and which of its bones follow which."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import bpy
from bpy.types import Object

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress
from ...algorithms.retargeting.adjusting import Adjustments
from ...algorithms.retargeting.body import Body
from ...algorithms.retargeting.bone_map import (
    BoneMap,
    automatic_map,
    resolved,
    roles_through,
    spelling,
)
from ...scene import armatures, controls, takes
from ...scene.puppets import Puppet
from ...scene.takes import Take
from ..job import Commit, Job, Outcome, counted


@dataclass(frozen=True, kw_only=True)
class Matched(Outcome):
    bone_map: BoneMap  # with every bone that can be mapped
    adjustments: Adjustments  # in the same names


def find_target(source: Object, name: str) -> Object:
    """The armature of that name, or the one that moves the mesh of that name."""
    if not name:
        raise UserError("No target is chosen: choose the character's armature")
    named: Object | None = bpy.context.scene.objects.get(name)
    if not named:
        raise UserError(f'There is no object "{name}" in the scene: choose another target')
    target = named if named.type == "ARMATURE" else named.find_armature()
    if not target:
        raise UserError(f'"{name}" is not an armature: choose the character\'s armature')
    if target == source:
        raise UserError(f'"{name}" is the active armature: select the capture, then retarget')
    return armatures.checked_editable(target, f'"{target.name}"')


@dataclass(frozen=True, eq=False)
class Character:
    puppet: Puppet
    roles: Mapping[str, str]
    skinned: frozenset[str]
    take: Take | None

    @classmethod
    def read(cls, armature: Object) -> "Character":
        puppet, take = Puppet.read(armature), None
        with suppress(UserError):  # a character needs no action
            slot = None if controls.mechanism_of(puppet.rig) else takes.current_slot(armature)
            take = takes.read_take(armature, slot, puppet.rig) if slot else None
        return cls(puppet, *takes.hints(armature, puppet.rig), take)

    def adjusted(self, given: Adjustments) -> Adjustments:
        """In the names of the bones that are solved for."""
        names, rig = self.puppet.rest().skeleton.names, self.puppet.rig
        turns = {spelling(rig.body_bone(n), names, "target"): t for n, t in given.turns.items()}
        return replace(given, turns=turns)

    def matched(self, source: Body, given: BoneMap) -> tuple[Body, dict[str, str]]:
        rest, motion = self.puppet.rest(), self.take.motion if self.take else None
        given = {self.puppet.rig.body_bone(own): other for own, other in given.items()}
        given = resolved(given, source.skeleton.names, rest.skeleton.names)
        body = Body.resting(rest, self.roles, motion, self.skinned)
        if changed := roles_through(given, source.anatomy, body.anatomy.roles()):
            try:
                body = Body.resting(rest, {**self.roles, **changed}, motion, self.skinned)
            except UserError as error:
                raise UserError(str(error).replace("Bone Roles", "Bone Map")) from None
        return body, automatic_map(source, body) | given


def match_bones(
    armature: Object, target: Object, given: BoneMap, adjustments: Adjustments | None = None
) -> Job[Matched]:
    take, character = takes.current_take(armature), Character.read(target)
    names = armature.name, target.name
    adjusted = character.adjusted(adjustments or Adjustments())

    def compute(progress: Progress) -> Commit[Matched]:
        source = Body.performing(take.motion, take.anatomy)
        body, found = character.matched(source, given)
        skeleton = body.skeleton
        bones = _depth_first(skeleton.children(), 0)[1:]
        rows = {skeleton.names[bone]: found.get(skeleton.names[bone], "") for bone in bones}
        message = f"Matched {sum(map(bool, rows.values()))} of {counted(len(rows), 'bone')}"
        warnings = doubts(source, body, names) + lacking(source, body, rows)
        return lambda: Matched(message, warnings, bone_map=rows, adjustments=adjusted)

    return Job(compute)


def _depth_first(children: list[list[int]], top: int) -> list[int]:
    return [top, *(bone for child in children[top] for bone in _depth_first(children, child))]


def doubts(source: Body, target: Body, names: tuple[str, str]) -> tuple[str, ...]:
    return source.anatomy.warnings(names[0]) + target.anatomy.warnings(names[1])


def lacking(source: Body, target: Body, bone_map: BoneMap) -> tuple[str, ...]:
    """Many rigs have no toes or hands, and lose little by it."""
    if target.anatomy.arms and not source.anatomy.arms:
        return ("No arms were found on the source, so the target's stay still: see Bone Roles",)
    followed = set(bone_map.values())
    roles = [
        role.replace("_", " ")
        for role, bone in source.anatomy.roles().items()
        if bone not in followed and not role.endswith(("toe", "hand"))
    ]
    return (f"No bone follows the {', '.join(roles)}: see Bone Map",) if roles else ()
