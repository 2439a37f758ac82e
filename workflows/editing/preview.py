"""Showing a verb on an armature while its sliders move.

A stand-in action keys every channel that the verb moves, and each pose is set over what it plays.
So nothing is left behind in unkeyed channels, and undo and saving need no care: the preview is on
exactly while the stand-in is the active action.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...algorithms.editing.blend import Course, Family
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, silent
from ...scene import caches, mixes, records, seals, sliders, writing
from ...scene.rig import Channel, Rig
from ...scene.slots import Slot
from ...scene.takes import Take
from ...scene.timing import Timing, scene_fps
from ..job import Commit, Job, Outcome
from .blending import doubts, gather
from .verbs import Verb, course_of, highest_rate

IS_STAND_IN: records.Field[bool] = records.Field("verb_preview")
PLAYED_BEFORE = records.Link("before_verb_preview")


@dataclass(eq=False)
class _Aligned:
    rig: Rig
    family: Family
    channels: set[Channel]
    weights: Array
    course: Course  # of those weights

    @classmethod
    def of(cls, sources: list[Take], weights: Array, progress: Progress) -> "_Aligned":
        family = gather(sources, progress)
        channels = {channel for take in sources for channel in take.curves}
        channels |= {
            (b, kind) for b in family.stage.travellers for kind in ("rotation", "translation")
        }
        return cls(sources[0].rig, family, channels, weights, course_of(family, weights))

    def follow(self, weights: Array) -> None:
        if not np.array_equal(weights, self.weights):
            self.course, self.weights = course_of(self.family, weights), weights


_cache: dict[object, _Aligned] = caches.table(caches.Until.LOAD)


def _key(armature: Object, verb: Verb) -> object:
    return armature.name, verb.examples, scene_fps()


def stand_in(armature: Object) -> Slot | None:
    data = armature.animation_data
    slot = Slot.of(data, armature) if data and data.action else None
    return slot if slot and IS_STAND_IN.get(slot) else None


def previewing(scene: Scene) -> Object | None:
    armatures = (each for each in scene.objects if each.type == "ARMATURE")
    return next((each for each in armatures if stand_in(each)), None)


def start(armature: Object, verb: Verb) -> Job[Outcome]:
    sources = verb.read(armature)
    weights = verb.weights(highest_rate(sources))
    scene, fps = bpy.context.scene, scene_fps()

    def compute(progress: Progress) -> Commit[Outcome]:
        aligned = _Aligned.of(sources, weights, progress)
        motion = aligned.family.poses(aligned.course)
        curves = writing.all_curves(aligned.rig, motion, aligned.channels)

        def commit() -> Outcome:
            while other := previewing(scene):
                stop(other)
            timing = Timing(scene.frame_start, fps / motion.rate, len(motion), fps)
            slot = writing.create(armature, aligned.rig, f"{verb.name} preview", curves, timing)
            IS_STAND_IN.set(slot, True)
            PLAYED_BEFORE.set(
                slot, armature.animation_data.action if mixes.is_covered(armature) else None
            )
            seals.seal(slot)
            writing.activate(armature, slot)
            _cache[_key(armature, verb)] = aligned
            return Outcome("Move the sliders, or play", doubts(aligned.family, sources[0]))

        return commit

    return Job(compute)


def stop(armature: Object) -> Outcome:
    warnings: tuple[str, ...] = ()
    if slot := stand_in(armature):
        before = PLAYED_BEFORE.get(slot)
        writing.activate(armature, Slot.find(before, armature) if before else None)
        IS_STAND_IN.set(slot, None)
        for name in seals.discard([slot]):
            warnings = (f'"{name}" is kept, since it has been edited or is in use',)
    _cache.clear()
    return Outcome("The preview has ended", warnings)


def ending(armature: Object, job: Job[Outcome]) -> Job[Outcome]:
    """The job, with the preview ended just before its result is written."""

    def compute(progress: Progress) -> Callable[[], Outcome | Job[Outcome]]:
        write = job.compute(progress)

        def commit() -> Outcome | Job[Outcome]:
            stop(armature)
            return write()

        return commit

    return Job(compute)


def show(armature: Object, verb: Verb, scene: Scene) -> None:
    """Poses the armature as a bake would at the present frame, but for the planting of the feet."""
    now = verb.space().weights(np.array(verb.values))
    key = _key(armature, verb)
    if key not in _cache:
        _cache.clear()
        _cache[key] = _Aligned.of(verb.read(armature), now, silent)
    aligned = _cache[key]
    family, weights = aligned.family, verb.weights(aligned.family.rate)
    aligned.follow(weights)
    # A keyed slider that is being dragged is not yet where its curve says.
    course = replace(
        aligned.course, weights=np.broadcast_to(now[:, None], aligned.course.weights.shape)
    )
    seconds = (scene.frame_current + scene.frame_subframe - scene.frame_start) / scene_fps()
    pose = family.pose(course, seconds * family.rate, family.is_cyclic and weights.ndim == 1)
    sliders.set_pose(armature, aligned.rig, pose, aligned.channels)
