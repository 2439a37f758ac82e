"""`make_physical`: the nearest motion that a body could perform, and how near to the laws it is."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from ..body import cycles
from ..body.anatomy import Anatomy
from ..body.joints import Joints, find_joints
from ..feet.contacts import Contacts
from ..feet.foot_constraints import Feet, slip, stances
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import Motion
from ..motion.resampling import sample
from ..numerics.arrays import Array, length
from ..numerics.progress import Progress, silent, stage
from .balance import Balance, Flight
from .mending import Mender, carried_in
from .pacing import height_change, paced
from .performer import SHORTEST, Performer, performances
from .rebalance import Rebalancer
from .world import ADULT, World

TALLER = 0.12  # sizes by which a jump's height may change before its timing rather does


class Keep(Enum):
    """What stays of a flight whose height and time do not agree."""

    AUTO = "auto"
    TIMING = "timing"
    HEIGHT = "height"


@dataclass(frozen=True)
class PhysicalSettings:
    world: World = field(default_factory=World)
    keep: Keep = Keep.AUTO
    tolerance: float = 0.05  # metres on an adult, by which balance may be off and be left
    effort: float = 1.0  # times the usual weight of the joints' work
    held_hands: tuple[int, ...] = ()  # the sides whose hands keep their paths


@dataclass(frozen=True, eq=False)
class Physical:
    """All but `before` is on the new samples."""

    performer: Performer
    motion: Motion
    positions: Array  # the source's fractional sample that each sample shows
    source: Motion  # at those
    chosen: Array  # (frames,): the range
    changed: Array  # (frames,)
    before: Balance  # of what was changed
    after: Balance
    left: Balance  # of the whole range
    slips: Array  # (frames,): how far a planted foot was dragged
    strains: Array  # (frames, bones): each one's torque over its strength, where it has one


def make_physical(
    motion: Motion,
    anatomy: Anatomy,
    settings: PhysicalSettings = PhysicalSettings(),
    span: slice = slice(None),
    contacts: Contacts | None = None,
    progress: Progress = silent,
) -> Physical:
    """Only the samples of `span` change. What obeys the laws already stays as it is."""
    if not anatomy.is_biped:
        raise UserError("Make Physical needs a body on two legs: choose them under Bone Roles")
    if not anatomy.arms and (settings.held_hands or any(settings.world.loads)):
        raise UserError("No arms were found on this rig: choose their bones under Bone Roles")
    if not performances(motion, anatomy):
        raise UserError(
            f"The take is too short to show forces: it needs {SHORTEST:g} s without a cut"
        )
    planted, chosen = stances(motion, anatomy, contacts), np.zeros(len(motion), bool)
    performer = Performer.of(motion, anatomy, planted, settings.world)
    anatomy, chosen[span] = performer.anatomy, True
    before = performer.measured(motion, planted, carried_in(chosen, motion.rate)).within(chosen)

    positions, rate = np.arange(len(motion), dtype=float), motion.rate
    if flights := [f for f in before.flights if _is_paced(f, performer, settings.keep, rate)]:
        positions = paced(flights, before.centres @ anatomy.up, chosen, performer.body, rate)
        nearest = np.rint(positions).astype(int)
        motion, planted, chosen = sample(motion, positions), planted[nearest], chosen[nearest]
    # A flight at its new pace is near a free fall, and is made one.
    forced = chosen & any(settings.world.loads)
    for flight in flights:
        forced |= (positions >= flight.first) & (positions < flight.stop)

    joints = moving_joints(motion, anatomy)
    rebalancer = Rebalancer(performer, joints, settings.effort, settings.held_hands)
    mender, told = Mender(rebalancer, settings.tolerance / ADULT), stage(progress, 0.05, 0.95)
    if chosen.all() and cycles.is_loop(motion, anatomy):
        result = mender.mended_loop(motion, planted, forced, told)
    else:
        result = mender.mended(motion, planted, chosen, forced, told)

    moved = length(forward(result).heads - forward(motion).heads).max(axis=1) / anatomy.size
    changed, carried = moved + np.abs(np.gradient(positions) - 1) > 1e-6, carried_in(chosen, rate)
    before = before.within(np.interp(np.arange(len(before.force)), positions, changed) > 0)
    left = performer.measured(result, planted, carried).within(chosen)
    after, strains = left.within(changed), np.zeros((len(result), len(anatomy.skeleton)))
    if after.standing.any():
        strains[:, performer.body.joints] = performer.strains(result, after.support, carried)
        strains[~after.standing] = 0
    slips = slip(Feet.of(motion, anatomy), Feet.of(result, anatomy), planted)
    return Physical(
        performer, result, positions, motion, chosen, changed, before, after, left, slips, strains
    )


def _is_paced(flight: Flight, performer: Performer, keep: Keep, rate: float) -> bool:
    if keep is Keep.AUTO:
        return height_change(flight, performer.body, rate) > TALLER
    return keep is Keep.HEIGHT and not flight.is_free


def moving_joints(motion: Motion, anatomy: Anatomy) -> Joints:
    """The hips, the spine and the limbs. Necks, collars and hands weigh too little to help."""
    skeleton = motion.skeleton
    bones = {anatomy.hips, *skeleton.chain(anatomy.chest or anatomy.hips)}
    bones |= {bone for limb in (*anatomy.legs, *anatomy.arms) for bone in (limb.upper, limb.lower)}
    bones |= {leg.end for leg in anatomy.legs if leg.end}
    return find_joints(motion, anatomy).only(bones)
