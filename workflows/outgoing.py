"""Reading what an export writes: each performer's body, face and props in each clip."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ..algorithms.body import ik_bones
from ..algorithms.controls.deforming import deforming_skeleton
from ..algorithms.formats.figures import Clip, Figure
from ..algorithms.motion import decomposing, limits
from ..algorithms.motion.kinematics import Poses, forward
from ..algorithms.motion.model import Motion, Skeleton
from ..algorithms.motion.resampling import low_pass, sample
from ..algorithms.numerics.arrays import Array
from ..scene import actions, belongings, company, controls, props, shown, takes, writing
from ..scene.belongings import Belongings
from ..scene.keys import ON_KEY
from ..scene.slots import Slot
from ..scene.takes import Take
from ..scene.timing import Timing
from ..scene.watching import Watch
from . import vrma
from .performance import casts

PLAUSIBLE = (0.05, 50.0)  # metres that a figure measures, from a mouse to a dragon


@dataclass(frozen=True)
class Wanted:
    fps: float | None = None
    has_meshes: bool = False  # then all clips are in one file, at one rate
    is_humanoid: bool = False  # VRMA
    deforming_only: bool = False
    ik_bones: bool = False  # Unreal's, although they deform nothing


@dataclass(frozen=True, eq=False)
class Source:
    """One performer, as read from Blender. Each clip is worked out when it is called."""

    armature: Object
    name: str
    take: Take  # of the first clip
    belongings: Belongings
    skeleton: Skeleton
    clips: dict[str, Callable[[], Clip]]

    def figure(self, clips: Mapping[str, Clip]) -> Figure:
        holders = (self.skeleton.names.index(prop.holder) for prop in self.belongings.props)
        return Figure(clips, tuple(holders))


@dataclass(frozen=True, eq=False)
class Outgoing:
    sources: list[Source]
    loops: dict[str, bool]  # for each clip
    warnings: tuple[str, ...]


def read(cast: Sequence[Object], clips: Mapping[str, str], wanted: Wanted) -> Outgoing:
    """`clips` has the first performer's action for each name. Without any, it is what plays."""
    parts = {
        name: [action, *(casts.counterpart(action, cast[0], each) for each in cast[1:])]
        for name, action in clips.items()
    }
    chosen = {
        name: [_take(each, own, wanted) for each, own in zip(cast, names, strict=True)]
        for name, names in parts.items()
    }
    slots = {
        name: [Slot.find(actions.named(own), a) for a, own in zip(cast, names, strict=True)]
        for name, names in parts.items()
    }
    if not clips:
        playing = [_take(each, None, wanted) for each in cast]
        chosen, slots = {playing[0].name: playing}, {playing[0].name: [t.slot for t in playing]}

    sources: list[Source] = []
    for index, take in enumerate(next(iter(chosen.values()))):
        others = [prop.carrier for source in sources for prop in source.belongings.props]
        own = _belongings(take.armature, [each[index] for each in slots.values()], others, wanted)
        sources.append(
            Source(take.armature, take.armature.name, take, own, _skeleton(take, own, wanted), {})
        )
    highest = max(take.timing.rate for each in chosen.values() for take in each)
    loops = {name: all(map(_repeats, each)) for name, each in slots.items()}
    warnings: list[str] = []
    for name, together in chosen.items():
        casts.check_clocks(together)
        own_rate = max(take.timing.rate for take in together)
        rate = wanted.fps or (highest if wanted.has_meshes else own_rate)
        clock = _clock(name, together, rate, loops[name])
        still = _read_clip(
            name, sources, together, slots[name] if clips else None, clock, rate, wanted
        )
        warnings += (
            f'"{thing.name}" keeps still in the clip "{name}", as its animation is another take\'s'
            for thing in still
        )
    return Outgoing(sources, loops, tuple(dict.fromkeys(warnings)))


def metres_in_a_unit(take: Take) -> float:
    """The scene's Unit Scale, unless only a unit of one metre gives the figure a plausible size."""
    unit = bpy.context.scene.unit_settings.scale_length
    pose = forward(take.rig.to_motion({}))
    size = np.ptp(np.vstack([pose.heads[0, 1:], pose.tails()[0, 1:]]), axis=0).max()
    fits = [PLAUSIBLE[0] < size * each < PLAUSIBLE[1] for each in (unit, 1.0)]
    return 1.0 if fits == [False, True] else unit


def _take(armature: Object, clip: str | None, wanted: Wanted) -> Take:
    if wanted.is_humanoid and (body := vrma.body_take(armature, clip)):
        return body
    if clip is None:
        return shown.shown_take(armature)
    return takes.read_clip(armature, clip, takes.keyed_rig(armature))


def _repeats(slot: Slot | None) -> bool:
    return bool(slot and (writing.repeats(slot) or slot.action.use_cyclic))


def _belongings(
    armature: Object, slots: Sequence[Slot | None], others: Sequence[Object], wanted: Wanted
) -> Belongings:
    if not (wanted.has_meshes or wanted.deforming_only):
        return Belongings()
    members = (member for slot in slots for member in company.of(armature, slot))
    loose = [member.thing for member in members if member.part == company.OBJECT]
    loose = [*set(loose) - set(company.attached(armature)), *belongings.steering(armature)]
    is_playing = None in slots or company.current(armature) in slots
    if is_playing and (things := props.animated(armature)):
        loose += props.held(takes.finished_take(armature), things)
    return belongings.of(armature, loose, but=others)


def _skeleton(take: Take, own: Belongings, wanted: Wanted) -> Skeleton:
    whole = replace(take.rig.skeleton, placement=np.eye(4))
    if not wanted.deforming_only:
        return whole
    needed = own.moving_bones(take.armature).union(ik_bones.names_in(whole) * wanted.ik_bones)
    return deforming_skeleton(controls.wiring_of(take.armature, whole), needed)


def _clock(name: str, together: Sequence[Take], rate: float, is_loop: bool) -> Array:
    """The scene's frame of each sample. A loop is fitted to whole samples, so that it closes."""
    first = min(take.timing.first for take in together)
    last, step = max(take.timing.last for take in together), together[0].timing.fps / rate
    count = max(round((last - first) / step), 1) + 1
    for take in together:
        limits.check_take(count, len(take.rig.bones), f'"{name}" at that rate')
    return np.linspace(first, last, count) if is_loop else first + step * np.arange(count)


def _read_clip(
    name: str,
    sources: Sequence[Source],
    together: Sequence[Take],
    clips: Sequence[Slot] | None,
    clock: Array,
    rate: float,
    wanted: Wanted,
) -> list[Object]:
    """Adds it to each source. Gives the faces and props that have no part in it.

    All play at once, since one may be constrained to another.
    """
    # A control rig's body has been played already, and holds its ends.
    read = [take.rig is not take.rig.keyed for take in together]
    timings = [
        take.timing if is_read or len(together) == 1 else _covering(take.timing, clock)
        for take, is_read in zip(together, read, strict=True)
    ]
    keyed = [
        is_read or (shown.is_as_keyed(take) and take.timing == timing)
        for take, timing, is_read in zip(together, timings, read, strict=True)
    ]
    still: list[Object] = []
    with ExitStack() as stack:
        watches: list[Watch | None] = [None] * len(sources)
        if not all(keyed) or any(source.belongings.meshes() for source in sources):
            for source, slot in zip(sources, clips or (), strict=False):
                still += stack.enter_context(
                    belongings.with_clip(source.armature, source.belongings, slot)
                )
            watches = [stack.enter_context(shown.playing(take, bool(clips))) for take in together]
        for index, (source, take, timing) in enumerate(
            zip(sources, together, timings, strict=True)
        ):
            body: Take | Poses = take
            if not keyed[index]:
                body = shown.shown_poses(watches[index], timing.frames(), source.skeleton)
            own = source.belongings if wanted.has_meshes else Belongings()
            extras = belongings.watch(source.armature, own, clock) if own.meshes() else ((), ())
            source.clips[name] = _later(body, source.skeleton, timing, clock, rate, extras)
    return still * wanted.has_meshes


def _covering(timing: Timing, clock: Array) -> Timing:
    """Its own samples, and more where another performer starts earlier or ends later."""
    reaches = np.array([timing.first - clock[0], clock[-1] - timing.last])
    before, after = np.ceil((reaches - ON_KEY) / timing.step).clip(0).astype(int).tolist()
    return replace(
        timing, first=timing.first - before * timing.step, count=timing.count + before + after
    )


def _later(
    body: Take | Poses,
    skeleton: Skeleton,
    timing: Timing,
    clock: Array,
    rate: float,
    extras: tuple[tuple[Array, ...], tuple[Array, ...]],
) -> Callable[[], Clip]:
    def clip() -> Clip:
        motion, lost = _motion(body, skeleton, timing.rate)
        positions = (clock - timing.first) / timing.step
        if (
            len(positions) != len(motion)
            or np.abs(positions - np.arange(len(motion))).max() > ON_KEY
        ):
            motion = sample(low_pass(motion, timing.rate / rate), positions)
        return Clip(replace(motion, rate=rate), *extras, lost)

    return clip


def _motion(body: Take | Poses, skeleton: Skeleton, rate: float) -> tuple[Motion, float]:
    if isinstance(body, Take):
        motion = shown.unparented(body.motion)
        if len(skeleton) == len(motion.skeleton):
            return motion, 0.0
        poses, kept = forward(motion), [*map(motion.skeleton.names.index, skeleton.names)]
        body = Poses(skeleton, poses.heads[:, kept], poses.axes[:, kept])
    motion = decomposing.to_motion(body, rate)
    return motion, decomposing.lost(body, motion)
