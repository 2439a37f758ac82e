"""Copies of an armature and its meshes, each walking along its path."""

import math
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...algorithms.body import ground_plane
from ...algorithms.body.anatomy import Z_UP
from ...algorithms.crowd.simulation import Rules
from ...algorithms.crowd.trips import Trip
from ...algorithms.crowd.walking import needed, rules_for
from ...algorithms.locomotion.following import keep_timetable
from ...algorithms.locomotion.graph import Examples
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import Limit
from ...algorithms.motion.model import OBJECT, Motion
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, silent
from ...scene import armatures, crowds, keys, takes, writing
from ...scene.rig import Channel, Curves
from ...scene.slots import Slot
from ...scene.timing import Timing, scene_fps
from ..locomotion.examples import read_examples
from .cast import Performance, Space, key_step, size_of
from .site import check_count

MOST_PEOPLE = 500
BONE_POSES = Limit(20_000_000, "bone poses (people times keys times bones)")
# Of a quaternion's parts, or of the longest bone: for the bones that place the feet, and the rest.
BEARING, LOOSE = 5e-5, 4e-3
LINGER = 1.5  # seconds for the last stop to end


@dataclass(frozen=True, eq=False)
class Walk:
    location: Array  # of the object
    scale: Array
    last: float  # frame
    curves: dict[Channel, list[tuple[Array, Array]]]  # each curve's frames and values
    shown: Curves | None = None  # in their place, for a rig whose channels are not Blender's


class People:
    def __init__(self, model: Object, clips: list[str]) -> None:
        self.model = model
        self.rig = takes.live_rig(self.model)
        self._analyse = read_examples(self.model, clips)
        clip = takes.read_clip(self.model, clips[0])
        self.space = Space(clip.anatomy.size, clip.anatomy.floor, 2)
        self.home = ground_plane.chain_poses(clip.motion.cut(0, 1), OBJECT).heads[0, 0]
        self.first, self.fps = bpy.context.scene.frame_start, scene_fps()

    def check_count(self, count: int) -> None:
        check_count(count, MOST_PEOPLE, "animated people")

    def rules(self, speed: float, variety: float, progress: Progress) -> Rules:
        return rules_for(self._analyse(progress), speed, variety)

    def perform(self, trips: list[Trip], variety: float, progress: Progress) -> Performance:
        examples, step = self._analyse(silent), key_step(self.fps)
        rate = self.fps / step
        seconds = max(trip.timetable.times[-1] for trip in trips) + LINGER
        BONE_POSES.check(len(trips) * seconds * rate * len(self.rig.bones), "The crowd")
        times = np.arange(math.ceil(seconds * rate) + 1) / rate
        walks, notes = [], set[str]()
        for number, trip in enumerate(trips):
            progress(number / len(trips))
            places = ground_plane.level(self.space.to_scene(trip.at(times)), Z_UP)
            size = size_of(np.random.default_rng(trip.seed), variety)
            # Each walks from where the original stands, and is then moved and scaled as an object.
            home = ground_plane.level(self.home, Z_UP)
            done = keep_timetable(
                examples, home + (places - places[0]) / size, rate, seed=trip.seed
            )
            walks.append(self._placed(done.motion, examples, places[0], size))
            notes.update(f"{note}." for note in done.notes)

        def write(collection: Collection) -> tuple[float, tuple[str, ...]]:
            originals = crowds.family(self.model)
            missed: list[str] = []
            for number, walk in enumerate(walks, 1):
                copy = crowds.MEMBERS.copy_family(originals, collection, f"{number:03}")[0]
                missed += self._write(copy, walk)
            return max(walk.last for walk in walks), tuple(missed[:1])

        return Performance(write, (*examples.anatomy.warnings(), *sorted(notes)))

    def _placed(self, motion: Motion, examples: Examples, start: complex, size: float) -> Walk:
        floor = examples.coding.floor * Z_UP
        pivot = self.home * (1, 1, 0) + floor
        origins = ground_plane.chain_poses(motion, OBJECT).heads[:, 0]
        target = ground_plane.spatial(np.array(start), Z_UP) + floor
        motion = ground_plane.posed(motion, OBJECT, target + (origins - pivot) * size)
        scales = motion.scales.copy()
        scales[:, OBJECT] *= size
        motion = replace(motion, scales=scales)

        rig, curves = self.rig, {}
        frames = self.first + key_step(self.fps) * np.arange(len(motion), dtype=np.float32)
        reach = np.abs(rig.skeleton.rest_offsets).max()
        turning = {(bone, "rotation") for bone in range(1, len(rig.bones))}
        location, scale = (rig.to_values(motion, (OBJECT, k))[0] for k in ("translation", "scale"))
        if rig is not rig.keyed:
            shown = writing.all_curves(rig, motion, turning)
            return Walk(location, scale, float(frames[-1]), {}, shown)
        ends = (leg.end or leg.lower for leg in examples.anatomy.legs)
        bearing = {bone for end in ends for bone in rig.skeleton.chain(end)}
        for (bone, kind), values in writing.all_curves(rig, motion, turning).items():
            if bone != OBJECT or kind == "rotation" or np.ptp(values, axis=0).any():
                tolerance = BEARING if bone in bearing else LOOSE
                tolerance *= reach * (bone != OBJECT) if kind == "translation" else 1
                values = values.astype(np.float32)
                kept = needed(values, tolerance).T
                curves[bone, kind] = [
                    (frames[k], v[k]) for k, v in zip(kept, values.T, strict=True)
                ]
        return Walk(location, scale, float(frames[-1]), curves)

    def _write(self, copy: Object, walk: Walk) -> tuple[str, ...]:
        """Gives any warnings."""
        crowds.place(copy, walk.location, walk.scale)
        if walk.shown:
            count = max(map(len, walk.shown.values()))
            timing = Timing(self.first, key_step(self.fps), count, self.fps)
            slot = writing.create(copy, self.rig, copy.name, walk.shown, timing)
        else:
            slot = Slot.new(copy.name, copy)
        for channel, curves in walk.curves.items():
            group = self.rig.skeleton.names[channel[0]] or "Object Transforms"
            for index, (frames, column) in enumerate(curves):
                keys.write_keys(slot.curve(self.rig.path(channel), index, group), frames, column)
        writing.stamp(slot, self.rig, self.fps)
        crowds.MEMBERS.give(copy, slot)
        return slot.warnings


def walker() -> Object:
    """The active armature. While a goal, a path or a copy is active, the one used last."""
    try:
        armature = armatures.active_armature()
    except UserError:
        armature = None
    if not armature or armature in crowds.MEMBERS.ours():
        armature = crowds.remembered()
    if not armature or armature.type != "ARMATURE":
        raise UserError("No armature is active: select the character, then press the button again")
    if armature.mode == "EDIT":
        raise UserError("The armature is in Edit Mode: switch to Object or Pose Mode")
    return armature
