"""Reading the starts, goals and obstacles that the animator has chosen."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...algorithms.crowd.guides import Target
from ...algorithms.crowd.layout import Layout, Stream, lay_out
from ...algorithms.crowd.simulation import Rules
from ...algorithms.crowd.traffic import Mover
from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.arrays import Array
from ...algorithms.numerics.progress import Progress
from ...scene import crowds, movers, surroundings
from ...scene.surroundings import named
from ..locomotion import leaders
from .cast import Cast, Space
from .order import Behaviour, Order

MOST_PATHS = 5_000
GLIMPSE = 0.25  # seconds between looks at a leader
STILL = 0.02  # sizes within which a leader has stopped
SWAY = 0.25  # sizes within which an obstacle counts as standing still
WATCHED = 120.0  # seconds, at least
HIDDEN = 1e3  # sizes under the floor, where an obstacle is put while it is not shown


@dataclass(frozen=True, eq=False)
class Site:
    """Plain data, in the cast's space."""

    obstacles: list[Array]
    streams: list[Stream]
    dimensions: int
    movers: list[Mover]

    def laid_out(self, seed: int, progress: Progress) -> Layout:
        return lay_out(self.obstacles, self.streams, self.dimensions, seed, progress, self.movers)


def check_count(count: int, most: int, noun: str) -> None:
    if not 1 <= count <= most:
        raise UserError(f"A crowd has from 1 to {most:,} {noun}, not {count:,}: change the count")


def read_site(cast: Cast, order: Order) -> Site:
    check_count(order.count, MOST_PATHS, "paths")
    ends = [(order.area, order.goal)]
    if order.other_area or order.other_goal:
        named("object", order.other_area, "start area for the second stream")
        ends.append((order.other_area, order.other_goal or order.goal))
    shares = [len(share) for share in np.array_split(np.arange(order.count), len(ends))]
    streams = [
        Stream(count, _start(cast, area), _goal(cast, goal, order.behaviour))
        for count, (area, goal) in zip(shares, ends, strict=True)
        if count
    ]
    obstacles: list[Array] = []
    moving: dict[Object, Mover] = {}
    if order.obstacles:
        goals = () if order.behaviour is Behaviour.GATHER else (goal for _, goal in ends)
        apart = {each for goal in goals for each in crowds.family(named("object", goal, "goal"))}
        apart |= {named("object", area, "start area") for area, _ in ends if area}
        apart |= {*crowds.family(cast.model), *crowds.MEMBERS.ours(), *crowds.PATHS.ours()}
        listed = named("collection", order.obstacles, "collection of obstacles").all_objects
        things = {each for each in listed if each.name != order.ground} - apart
        moving = _movers(things, cast.space) if cast.space.dimensions == 2 else {}
        obstacles = surroundings.shapes(things - moving.keys(), f'"{order.obstacles}"')
    obstacles = [cast.space.to_plan(each) for each in obstacles]
    return Site(obstacles, streams, cast.space.dimensions, list(moving.values()))


def _movers(things: set[Object], space: Space) -> dict[Object, Mover]:
    """A crowd makes the scene longer, so they are watched beyond its end."""
    _, frames = leaders.glimpses(GLIMPSE, Rules.longest / 2, WATCHED)
    found = {}
    for thing, boxes in movers.boxes(set(filter(movers.may_move, things)), frames).items():
        is_hidden = ~np.isfinite(boxes).all(axis=(1, 2))
        shown = np.flatnonzero(~is_hidden)
        if len(shown):
            boxes = boxes[shown[np.searchsorted(shown, range(len(boxes))).clip(0, len(shown) - 1)]]
            boxes = np.concatenate([space.to_plan(boxes[:, :1]), boxes[:, 1:] / space.unit], axis=1)
            boxes[is_hidden, 0, 2] = -HIDDEN
            changes = np.abs(boxes - boxes[-1]).max(axis=(1, 2))
            if changes.max() > SWAY:
                stop = np.flatnonzero(changes > STILL)[-1] + 2
                found[thing] = Mover(thing.name, GLIMPSE, boxes[:stop], stays=stop < len(boxes))
    return dict(sorted(found.items(), key=lambda item: item[0].name))


def _start(cast: Cast, area: str) -> Array:
    space = cast.space
    if not area:
        return space.to_plan(cast.home)[: space.dimensions]
    if not (found := surroundings.shapes([named("object", area, "start area")], f'"{area}"')):
        raise UserError(f'The start area "{area}" has no faces: choose a mesh, such as a plane')
    return space.to_plan(np.vstack(found))


def _goal(cast: Cast, name: str, behaviour: Behaviour) -> Target | None:
    if behaviour is Behaviour.GATHER:
        return None
    space = cast.space
    goal = named("object", name, "goal" if behaviour is Behaviour.GOAL else "leader")
    if goal in crowds.MEMBERS.ours():
        raise UserError(
            f'"{name}" belongs to the crowd that is to be replaced: choose another goal'
        )
    if behaviour is Behaviour.GOAL:
        return Target.still(
            space.to_plan(surroundings.world_matrix(goal)[:3, 3])[: space.dimensions]
        )
    times, points = leaders.track(goal, GLIMPSE, Rules.longest / 2, STILL * space.unit)
    return Target(times, space.to_plan(points)[:, : space.dimensions])
