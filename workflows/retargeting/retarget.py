"""Retargeting the current take."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from bpy.types import Object

from ...algorithms.body.anatomy import find_anatomy
from ...algorithms.body.roles import Part
from ...algorithms.motion import limits
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.progress import Progress, stage
from ...algorithms.retargeting.adjusting import Adjustments
from ...algorithms.retargeting.body import Body
from ...algorithms.retargeting.bone_map import (
    BoneMap,
)
from ...algorithms.retargeting.checking import Stray
from ...algorithms.retargeting.retarget import Kept, Retargeted, Styled, retarget
from ...scene import actions, controls, records, seals, takes, writing
from ...scene.bounds import boxes_of
from ...scene.rig import Rig
from ...scene.slots import Slot
from ...scene.soles import read_skin
from ...scene.takes import Take
from .. import results
from ..company.retargeting import Handover
from ..job import Commit, Job, Outcome, counted
from ..steps.keep_limbs_out import still_inside
from ..steps.pose_hands import KEEP
from ..steps.step import UNBIND
from .matching import Character, doubts, lacking

VISIBLE_MISS = 0.02  # of the target's leg
PREVIEW = "Preview of "


@dataclass(frozen=True)
class Settings:
    bone_map: BoneMap  # the bones that it does not name are matched automatically
    feet: bool = True
    touching_hands: bool = True
    near: str = ""  # an object or a collection
    limbs_out: bool = False
    left_hand: str = KEEP  # its pose, if the capture has no fingers
    right_hand: str = KEEP
    adjustments: Adjustments = field(default_factory=Adjustments)
    preview: bool = False  # the result is one that the next run replaces


@dataclass(frozen=True, eq=False)
class Solved:
    source: Body
    body: Body
    mapped: BoneMap
    result: Retargeted


@dataclass(frozen=True, eq=False)
class Casting:
    """A take and the character that is to get it, as read from the scene."""

    take: Take
    target: Object
    names: tuple[str, str]
    character: Character
    settings: Settings
    kept: Kept
    styled: Styled
    bound: tuple[set[str], set[str]]  # the bones of each that keys cannot move
    company: Handover

    @classmethod
    def read(cls, armature: Object, target: Object, settings: Settings) -> "Casting":
        take, character = takes.finished_take(armature), Character.read(target)
        puppet, names = character.puppet, (armature.name, target.name)
        count = len(puppet.rest().skeleton)
        limits.check_take(take.timing.count, count, f'The take on "{target.name}"')
        boxes = boxes_of(settings.near, take.timing.frames()) if settings.near else ()
        anatomy = find_anatomy(puppet.rest(), character.roles, skinned=character.skinned)
        skin = read_skin(target, puppet.rig, anatomy)
        left, right = (pose * (pose != KEEP) for pose in (settings.left_hand, settings.right_hand))
        styled = Styled(
            character.adjusted(settings.adjustments),
            (left, right),
            settings.limbs_out,
            read_skin(target, puppet.rig, anatomy, whole=True) if settings.limbs_out else None,
        )
        kept = Kept(settings.feet, settings.touching_hands, boxes, skin)
        theirs = set() if controls.mechanism_of(take.rig) else _overruled(armature, take.rig)
        bound = theirs, _overruled(target, puppet.rig)
        return cls(
            take,
            target,
            names,
            character,
            settings,
            kept,
            styled,
            bound,
            Handover.read(take, settings.near),
        )

    def solve(self, progress: Progress) -> Solved:
        take, source = self.take, Body.performing(self.take.motion, self.take.anatomy)
        body, bone_map = self.character.matched(source, self.settings.bone_map)
        mapped = {own: other for own, other in bone_map.items() if other}
        if bound := sorted(self.bound[0] & set(mapped.values())):
            raise UserError(f'A constraint or driver moves "{bound[0]}" of the source: {UNBIND}')
        if bound := sorted(self.bound[1] & mapped.keys()):
            raise UserError(
                f'A constraint or driver would overrule the keys on "{bound[0]}" of '
                f'"{self.names[1]}": turn it off, or clear that bone under Bone Map'
            )
        made = retarget(
            take.motion, source, body, mapped, self.kept, take.contacts, progress, self.styled
        )
        return Solved(source, body, mapped, made)

    def writing(self, solved: Solved) -> Commit[Outcome]:
        take, settings, puppet = self.take, self.settings, self.character.puppet
        source, body, mapped, result = solved.source, solved.body, solved.mapped, solved.result
        legs = body.anatomy.legs if self.kept.skin else ()
        toes = [body.skeleton.names[leg.toe] for leg in legs if leg.toe]
        handover, motion = self.company.onto(result.motion, body.anatomy)
        curves = puppet.curves(motion, body, [*mapped, *toes, *result.posed])
        warnings = (
            *doubts(source, body, self.names),
            *lacking(source, body, mapped),
            *(_far_off(take, body, each, settings.feet) for each in result.strays),
            *_hand_warnings(take, body, result, settings.near),
            *still_inside(take, result.stuck),
        )
        target, name = self.target, self.names[1]

        def commit() -> Outcome:
            blank = Take(target, None, name, puppet.rig, take.timing, {}, {})
            title, earlier = f"{take.name} on {name}", _shown_preview(target)
            title = f"{PREVIEW}{title}" if settings.preview else title
            slot = writing.derive(blank, title, curves)
            if take.slot:
                writing.protect(take.slot)
                records.pass_on(take.slot, slot)
                records.REPAIRS.set(slot, None)  # they name the source's bones
                if writing.repeats(take.slot):
                    writing.repeat_for_ever(slot)
            muted = results.adopt(blank, slot, take.timing)
            if earlier:
                seals.supersede(earlier, slot, target)
            if settings.preview:
                actions.rename(slot.action, title)
                seals.seal(slot)
            muted += handover.write(target, slot)
            results.sync_markers(take.armature)
            return Outcome(
                f'Retargeted {counted(len(mapped), "bone")} to "{name}", with the travel at '
                f"{result.scale:.0%}",
                warnings + muted,
            )

        return commit


def retarget_take(armature: Object, target: Object, settings: Settings) -> Job[Outcome]:
    casting = Casting.read(armature, target, settings)
    return Job(lambda progress: casting.writing(casting.solve(stage(progress, 0.05, 0.9))))


def _shown_preview(target: Object) -> Slot | None:
    with suppress(UserError):
        slot = takes.current_slot(target)
        if slot and slot.name.startswith(PREVIEW) and not records.RECIPE.get(slot):
            return slot
    return None


def _overruled(armature: Object, rig: Rig) -> set[str]:
    return set(controls.overruled(armature, rig, rig.skeleton.names[1:], limits_too=False))


def _far_off(take: Take, body: Body, stray: Stray, keeps_feet: bool) -> str:
    is_planted = keeps_feet and stray.part in (Part.LEFT_LEG, Part.RIGHT_LEG)
    roles = body.anatomy.roles()
    names = ", ".join(f'"{roles[role]}"' for role in stray.part.roles[:2])
    return (
        f"The {stray.part.value.lower()} ({names}) is up to {math.degrees(stray.angle):.0f}° off "
        f"the source's, at frame {take.timing.frames()[stray.sample]:.0f}"
        f"{': if that shows, turn off Planted Feet' * is_planted}"
    )


def _hand_warnings(take: Take, body: Body, result: Retargeted, near: str) -> tuple[str, ...]:
    if near and not result.holds:
        return (f'No hand comes near "{near}"',)
    worst = int(result.misses.argmax())
    if result.misses[worst] < VISIBLE_MISS * body.leg_length:
        return ()
    return (
        f"A hand cannot reach its place: it misses by {result.misses[worst]:.3g} units at frame "
        f"{take.timing.frames()[worst]:.0f}",
    )
