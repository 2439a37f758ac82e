"""Sending the character along a curve, or steering it, into a new action."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import FCurve, Object

from ...algorithms.body import ground_plane
from ...algorithms.body.anatomy import Z_UP
from ...algorithms.constraints.displacement import poses_at
from ...algorithms.locomotion import controls, following
from ...algorithms.locomotion.driving import Drive, Wish
from ...algorithms.locomotion.graph import Examples
from ...algorithms.locomotion.obstacles import Obstacle
from ...algorithms.locomotion.pieces import Gait
from ...algorithms.locomotion.posing import Performance, Scenery
from ...algorithms.locomotion.ways import measured
from ...algorithms.motion import gaps, limits
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.kinematics import forward
from ...algorithms.motion.model import OBJECT
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress, stage
from ...scene import curves, keys, sliders, surroundings, takes, writing
from ...scene.armatures import read_rig
from ...scene.controls import overruled
from ...scene.importing import cover
from ...scene.takes import Take
from ...scene.timing import Timing, scene_fps
from .. import results
from ..company.clips import left_behind
from ..job import Commit, Job, Outcome, counted
from . import leaders
from .examples import read_examples

SLOWEST_RATE = 20.0  # of a scene whose frames are enough to key steps on
GLANCES = 10.0  # a second, at an animated leader
LONGEST_CHASE = 600.0  # seconds


@dataclass(frozen=True)
class Surroundings:
    """By name. An empty name is none."""

    ground: str = ""
    obstacles: str = ""  # a collection


@dataclass(frozen=True)
class Route:
    path: str
    speed: float | FCurve  # scene units a second
    gait: Gait | None = None
    starts: bool = True
    stops: bool = True


def follow_path(
    armature: Object, clips: Sequence[str], route: Route, around: Surroundings
) -> Job[Outcome]:
    line = ground_plane.level(
        curves.line_of(surroundings.named("object", route.path, "path")), Z_UP
    )
    analyse, scenery, save = read_examples(armature, clips), _scenery(around), _Saver(armature)
    speeds = _speeds(route.speed, save.fps / save.rate)

    def compute(progress: Progress) -> Commit[Outcome]:
        examples = analyse(stage(progress, 0, 0.6))
        pace = np.clip(speeds[-1], *examples.speeds())
        save.check(len(speeds) / save.rate + measured(line)[-1] / pace)
        setting = scenery(examples)
        setting.require_ground(line)
        course = following.Course(line, speeds, route.gait, route.starts, route.stops)
        done = following.follow_path(examples, course, save.rate, setting, stage(progress, 0.6, 1))
        return save.commit(done, examples, f"Along {route.path}")

    return Job(compute)


def _speeds(speed: float | FCurve, step: float) -> Array:
    """Every `step` frames from the scene's first, for as long as it changes."""
    if isinstance(speed, FCurve):
        first = bpy.context.scene.frame_start
        frames = np.arange(
            first, min(max(speed.range()[1], first), first + limits.FRAMES.most) + 1, step
        )
        speeds = keys.evaluate(speed, frames)
    else:
        speeds = np.array([speed])
    if not np.isfinite(speeds).all():
        raise UserError("The speed is not a number: give one above 0")
    return speeds


def _scenery(around: Surroundings) -> Callable[[Examples], Scenery]:
    floor = surroundings.named("object", around.ground, "ground") if around.ground else None
    heights, shapes = floor and curves.heights_of(floor), {}
    if around.obstacles:
        listed = surroundings.named("collection", around.obstacles, "collection").all_objects
        for each in set(listed) - {floor}:
            if found := surroundings.shapes([each], f'"{each.name}"'):
                shapes[each.name] = np.vstack(found)
    return lambda examples: Scenery(
        heights, [Obstacle.of(name, shapes[name] / examples.size) for name in sorted(shapes)]
    )


class _Saver:
    def __init__(self, armature: Object) -> None:
        self.armature, self.rig = armature, takes.live_rig(armature)
        self.first, self.fps = bpy.context.scene.frame_start, scene_fps()
        self.rate = self.fps * (1 if self.fps > SLOWEST_RATE else np.ceil(30 / self.fps))
        # What played before is keyed over, or it would show through from the NLA.
        self.keyed = {(bone, "rotation") for bone in range(1, len(self.rig.bones))}
        self.keyed |= takes.played_channels(armature, self.rig).keys()
        self.bound = overruled(armature, self.rig, self.rig.skeleton.names, limits_too=False)

    def check(self, seconds: float) -> None:
        limits.check_take(seconds * self.rate, len(self.rig.bones), "The way at this speed")

    def commit(self, done: Performance, examples: Examples, name: str) -> Commit[Outcome]:
        motion, names = done.motion, self.rig.skeleton.names
        values = writing.all_curves(self.rig, motion, self.keyed)
        timing = Timing(self.first, self.fps / self.rate, len(motion), self.fps)
        notes = [*examples.anatomy.warnings(), *(f"{note}." for note in done.notes)]
        legs = {names[b] for leg in examples.anatomy.legs for b in motion.skeleton.chain(leg.lower)}
        if held := [name or self.armature.name for name in self.bound if name in legs]:
            notes.append(f'A constraint or driver overrules the new keys of "{held[0]}".')
        kinds = Counter("running" if "F" in string else "walking" for string in done.strings)
        steps = " and ".join(counted(count, f"{kind} step") for kind, count in kinds.items())

        def commit() -> Outcome:
            known = {channel: values[channel] for channel in self.keyed}
            take = Take(self.armature, None, name, self.rig, timing, known, roles={})
            slot = writing.derive(take, name, values)
            cover(timing)
            warnings = (*notes, *left_behind(self.armature), *results.adopt(take, slot, timing))
            return Outcome(f"{steps or 'No steps'} in {motion.duration:.1f} s", warnings)

        return commit


def leader_named(name: str, armature: Object) -> Object:
    leader = surroundings.named("object", name, "leader")
    if leader == armature or leader in armature.children_recursive:
        raise UserError(f'"{name}" moves with the character: choose another leader')
    return leader


def track_of(leader: Object) -> Array:
    """Its complex places over the scene's frames, up to its last move."""
    _, points = leaders.track(leader, 1 / GLANCES, LONGEST_CHASE, 0)
    return ground_plane.level(points, Z_UP)


def place_of(leader: Object) -> complex:
    return complex(*surroundings.world_matrix(leader)[:2, 3])


@dataclass(frozen=True, kw_only=True)
class Ready(Outcome):
    driver: "Driver"


class Driver:
    """One performance, from where the character now stands. It changes nothing until it is kept."""

    def __init__(self, armature: Object, clips: Sequence[str], around: Surroundings) -> None:
        self._analyse, self._scenery = read_examples(armature, clips), _scenery(around)
        self._save, self._posed = _Saver(armature), read_rig(armature, {})
        self._pose = gaps.bridged(takes.posed_rig(armature).to_motion({}))

    def ready(self) -> Job[Ready]:
        """Analyses the examples. Go on with the outcome's driver, which may be a copy."""

        def compute(progress: Progress) -> Commit[Ready]:
            self._get_ready(progress)
            return lambda: Ready("Ready to drive", driver=self)

        return Job(compute)

    def _get_ready(self, progress: Progress) -> None:
        self.examples = examples = self._analyse(progress)
        poses, anatomy = forward(self._pose), examples.anatomy
        place = ground_plane.level(poses.heads[:, anatomy.hips], Z_UP)
        scenery = self._scenery(examples)
        scenery.require_ground(place)
        self.drive = Drive(examples, scenery, place[0], ground_plane.headings(poses, anatomy)[0])

    def tilted(self, stick: complex) -> complex:
        """The wish of a stick that is seen from above."""
        return controls.steadied(controls.tilted(self.examples, stick), self.drive.velocity)

    def show(self, second: float, velocity: complex) -> Array:
        """Poses the armature, and gives the place of its hips."""
        self.drive.advance(second, velocity)
        motion, sample = self.drive.pose(second)
        pose, rig = poses_at(motion, np.array([sample])), self._save.rig
        placing = pose.skeleton.chain(self.examples.anatomy.hips)
        channels = self._save.keyed | {(bone, "translation") for bone in placing}
        sliders.set_pose(self._save.armature, rig, pose, channels | {(OBJECT, "rotation")})
        return ground_plane.chain_poses(pose, self.examples.anatomy.hips).heads[0, -1]

    def put_back(self) -> None:
        sliders.restore_pose(self._save.armature, self._posed)

    def kept(self, progress: Progress) -> Commit[Outcome]:
        if not self.drive.has_moved:
            raise UserError(
                "The character has not moved: steer it with W, A, S and D, or the mouse"
            )
        done = self.drive.finish(self._save.rate, progress)
        return self._save.commit(done, self.examples, "Drive")

    def chase(self, places: Array) -> Job[Outcome]:
        """After a leader, who is at these complex places every `1 / GLANCES` seconds."""

        def compute(progress: Progress) -> Commit[Outcome]:
            self._get_ready(stage(progress, 0, 0.6))
            way = measured(np.r_[self.drive.place, places])[-1]
            self._save.check(max(len(places) / GLANCES, way / self.examples.speeds()[1]))
            self.drive.chase(places, GLANCES, stage(progress, 0.6, 0.8))
            if not self.drive.has_moved:
                raise UserError("The leader stays beside the character: move it further away")
            return self.kept(stage(progress, 0.8, 1))

        return Job(compute)

    def replay(self, wishes: Sequence[Wish]) -> Job[Outcome]:
        """The last wish only marks the end."""
        times = [wish.time for wish in wishes]
        if len(times) < 2 or times != sorted(times) or times[-1] <= 0:
            raise UserError(
                "Drive needs the viewport, a leader, or two or more wishes at rising times"
            )
        self._save.check(times[-1])

        def compute(progress: Progress) -> Commit[Outcome]:
            self._get_ready(stage(progress, 0, 0.6))
            self.drive.replay(wishes, stage(progress, 0.6, 0.8))
            return self.kept(stage(progress, 0.8, 1))

        return Job(compute)
