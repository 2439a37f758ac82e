"""Copies of an armature and its meshes, each walking along its path on steps that all share."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...algorithms.body import ground_plane
from ...algorithms.body.anatomy import Z_UP
from ...algorithms.crowd.atlas import Atlas
from ...algorithms.crowd.cues import Cues, cues
from ...algorithms.crowd.itineraries import Itinerary, Planner
from ...algorithms.crowd.repertoire import repertoire
from ...algorithms.crowd.simulation import Rules
from ...algorithms.crowd.trips import Trip
from ...algorithms.crowd.walking import RESERVE, rules_for
from ...algorithms.locomotion.analysis import RATE
from ...algorithms.locomotion.posing import improvisations
from ...algorithms.locomotion.walker import gait_at, tightest
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.model import OBJECT
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, silent, stage
from ...scene import armatures, crowds, curves, extras, keys, surroundings, takes
from ...scene.slots import Slot
from ...scene.timing import scene_fps
from ..background.sharing import shared_map
from ..locomotion.examples import read_examples
from .cast import Performance, Space, size_of
from .sheets import Sheets
from .site import check_count

MOST_PEOPLE = 2_000
PLANNING_RATE = 10.0  # at which a timetable is read
LINGER = 1.5  # seconds that the scene plays on after the last move
IDLING = 600.0  # seconds that people go on idling after the scene's end
UNEVEN = 0.04  # sizes by which feet may miss the ground without a warning


@dataclass(frozen=True)
class _Played:
    steps: Slot
    idle: tuple[int, int]
    slopes: dict[tuple[complex, int], Slot]


class People:
    def __init__(self, model: Object, clips: list[str], ground: str = "") -> None:
        self.model = model
        self.rig = takes.live_rig(self.model)
        self._analyse = read_examples(self.model, clips)
        clip = takes.read_clip(self.model, clips[0])
        heights = (
            curves.heights_of(surroundings.named("object", ground, "ground")) if ground else None
        )
        self.space = Space(clip.anatomy.size, clip.anatomy.floor, 2, heights)
        self.home = ground_plane.chain_poses(clip.motion.cut(0, 1), OBJECT).heads[0, 0]
        self.first, self.fps = bpy.context.scene.frame_start, scene_fps()

    def check_count(self, count: int) -> None:
        check_count(count, MOST_PEOPLE, "animated people")

    def rules(self, speed: float, variety: float, progress: Progress) -> Rules:
        return rules_for(self._analyse(progress), speed, variety)

    def perform(self, trips: list[Trip], variety: float, progress: Progress) -> Performance:
        examples, space = self._analyse(silent), self.space
        sizes = [size_of(np.random.default_rng(trip.seed), variety) for trip in trips]
        fastest = max(
            trip.timetable.fastest / size for trip, size in zip(trips, sizes, strict=True)
        )
        fastest *= space.unit / examples.size
        moves = repertoire(examples, fastest * RESERVE, stage(progress, 0, 0.2))
        planner = Planner(moves.graph, tightest(examples, gait_at(examples, fastest, None)))
        units = [size * examples.size / space.unit for size in sizes]

        def plan(person: tuple[Trip, float], _: Progress) -> Itinerary:
            trip, unit = person
            times = np.arange(trip.timetable.times[-1] * PLANNING_RATE + 2) / PLANNING_RATE
            places = ground_plane.level(trip.at(times), Z_UP) / unit
            focus = complex(*trip.focus[:2]) / unit if trip.focus else None
            return planner.itinerary(places, PLANNING_RATE, focus, trip.seed)

        plans = shared_map(plan, list(zip(trips, units, strict=True)), stage(progress, 0.2, 0.7))
        atlas = Atlas.of(examples, moves, {move for each in plans for move in each.moves.tolist()})
        people = [
            cues(each, moves.graph, atlas, size, space.ground, trip.seed)
            for each, size, trip in zip(plans, sizes, trips, strict=True)
        ]
        if all(each.astray == 1 for each in people):
            raise UserError("The ground is not under the crowd's way: move it, or clear Ground")
        rungs = sorted({key for each in people for key in each.slopes}, key=str)
        sheets, idle = Sheets.of(atlas, self.rig, rungs, stage(progress, 0.7, 1)), atlas.idle
        notes = [*examples.anatomy.warnings()]
        if (miss := max(each.unevenness for each in people)) > UNEVEN * examples.size:
            notes.append(f"The ground is too bumpy: feet miss it by up to {miss:.2g}. Smooth it.")
        if strays := sum(each.astray > 0 for each in people):
            notes.append(f"{strays:,} leave the ground, and go on level from its edge.")
        used = (moves.groups[move] for each in plans for move in set(each.moves.tolist()))
        notes += [f"{note}." for note in improvisations(examples, filter(None, used))]

        def write(collection: Collection) -> tuple[float, tuple[str, ...]]:
            originals, end = crowds.family(self.model), max(each.end for each in people) + LINGER
            last = float(np.ceil(self.first + end * self.fps))
            copies = [
                crowds.MEMBERS.copy_family(originals, collection, f"{number:03}")[0]
                for number in range(1, len(people) + 1)
            ]
            steps, slopes, missed = sheets.write(copies[0])
            for copy, person in zip(copies, people, strict=True):
                angles = extras.set_free(copy, sheets.axes, person.size)
                self._cue(copy, person, angles[2], _Played(steps, idle, slopes), last)
            return last, missed[:1]

        return Performance(write, tuple(notes))

    def _cue(self, copy: Object, person: Cues, angle: float, played: _Played, last: float) -> None:
        def frames(seconds: Array) -> Array:
            return self.first + seconds * self.fps

        strip = extras.add_strip(copy, "Steps", played.steps, self.first, last)
        extras.set_clock(strip, frames(person.spans), person.samples)
        until = max(last, bpy.context.scene.frame_end) + IDLING * self.fps
        scale = self.fps / RATE / person.tempo
        strip = extras.add_loop(copy, played.steps, played.idle, scale, person.phase, until)
        extras.set_influence(strip, frames(person.idling[0]), person.idling[1], keys.BEZIER)
        for key, (times, shares) in person.slopes.items():
            strip = extras.add_strip(copy, "Slope", played.slopes[key], self.first, last, "ADD")
            extras.set_clock(strip, frames(person.spans), person.samples)
            extras.set_influence(strip, frames(times), shares, keys.LINEAR)
        path = {("location", axis): values for axis, values in enumerate(person.places.T)}
        path["rotation_euler", 2] = angle + person.turns
        keyed = {address: (frames(person.times), values) for address, values in path.items()}
        extras.add_path(copy, extras.add_action(copy.name, copy, keyed))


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
