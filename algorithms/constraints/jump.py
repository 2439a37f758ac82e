"""Making a jump higher or longer, with the centre of mass on a parabola.

The poses of the flight are stretched over its new time, and the body is carried along the new arc.
The other speed at take-off and landing is gained and lost in a deeper or shallower crouch.
"""

from dataclasses import dataclass

import numpy as np

from ..body import ground_plane
from ..body.anatomy import Anatomy
from ..body.mass import centre_of_mass
from ..feet.foot_constraints import Feet, replanted, slip
from ..motion.errors import UserError
from ..motion.kinematics import forward
from ..motion.model import Motion, concatenate
from ..motion.resampling import sample
from ..numerics.arrays import Array, ease, length, unit
from ..numerics.progress import Progress, silent
from .flight import Flight

CROUCH_SECONDS = 0.4  # at most, before take-off and after landing
DEEPEST_CROUCH = 0.2  # sizes by which the body is taken from its path there
ON_THE_SPOT = 0.15  # sizes of flight, under which a jump goes the way that the body faces
LOWEST = 0.01  # sizes that a jump must still rise
LONGEST_FLIGHT = 10.0  # seconds
ROUNDS = 3  # the legs weigh too, and move to keep the feet


@dataclass(frozen=True, eq=False)
class Arc:
    start: Array
    end: Array
    gravity: Array
    seconds: float

    @property
    def launch(self) -> Array:
        return (self.end - self.start) / self.seconds - self.gravity * self.seconds / 2

    @property
    def rise(self) -> float:
        """From the start to the top."""
        return float((self.launch @ unit(self.gravity)) ** 2 / (2 * length(self.gravity)))

    def at(self, times: Array) -> Array:
        return self.start + np.outer(times, self.launch) + np.outer(times**2 / 2, self.gravity)


@dataclass(frozen=True, eq=False)
class Jumped:
    motion: Motion
    positions: Array  # the source's fractional sample that each sample shows
    old: Arc
    new: Arc
    slip: float


def change_jump(
    motion: Motion,
    anatomy: Anatomy,
    planted: Array,
    flight: Flight,
    change: tuple[float, float],
    gravity: float,
    progress: Progress = silent,
) -> Jumped:
    """`change` is what is added to its height and to its length. All after it moves along."""
    rate, margin = motion.rate, int(np.ceil(CROUCH_SECONDS * motion.rate)) + 2
    first, stop = max(flight.take_off - margin, 0), min(flight.landing + margin + 1, len(motion))
    source, off, on = motion.cut(first, stop), flight.take_off - first, flight.landing - first
    old, new = _arcs(source, anatomy, off, on, change, gravity)
    positions = _stretched(len(source), off, on - off, new.seconds * rate)
    part = sample(source, positions)
    times = (np.arange(len(part)) - off) / rate
    flying = (times > 0) & (times < new.seconds)

    onward, landed = new.end - old.end, (times >= new.seconds)[:, None]
    path = centre_of_mass(forward(part), anatomy)
    speeds = np.gradient(path, axis=0) * rate
    wanted = np.where(flying[:, None], new.at(times), path + landed * onward)
    arrival = new.launch + new.gravity * new.seconds - speeds[landed.argmax()]
    wanted += _crouch(-times, speeds[off] - new.launch, anatomy.size)
    wanted += _crouch(times - new.seconds, arrival, anatomy.size)

    feet = Feet.of(part, anatomy)
    feet = Feet(feet.ankles + (landed * onward)[:, None], feet.rotations)
    standing = planted[first + np.rint(positions).astype(int)] & ~flying[:, None]
    near = ease(4 * np.minimum(times - times[0], times[-1] - times) / CROUCH_SECONDS)
    travellers, shifts = ground_plane.travellers(motion, anatomy, anatomy.hips), wanted - path
    for done in range(ROUNDS):
        progress(done / ROUNDS)
        result = ground_plane.moved(part, travellers, anatomy.up, 0.0, shifts)
        held = np.broadcast_to(~flying[:, None], standing.shape)
        result = replanted(result, anatomy, feet, standing, held, near)
        missing = wanted - centre_of_mass(forward(result), anatomy)
        shifts = shifts + missing * near[:, None]
    result = ground_plane.moved(result, travellers, anatomy.up, 0.0, missing * flying[:, None])

    parts = [motion.cut(0, first), result]
    if stop < len(motion):
        parts.append(ground_plane.moved(motion.cut(stop), travellers, anatomy.up, 0.0, onward))
    shown = np.r_[np.arange(first), first + positions, np.arange(stop, len(motion))]
    dragged = slip(feet, Feet.of(result, anatomy), standing).max()
    return Jumped(concatenate(parts), shown, old, new, float(dragged))


def _arcs(
    motion: Motion, anatomy: Anatomy, off: int, on: int, change: tuple[float, float], gravity: float
) -> tuple[Arc, Arc]:
    """The flight as it was captured, and as it is to be."""
    poses, up, (higher, longer) = forward(motion.cut(off, on + 1)), anatomy.up, change
    path, seconds = centre_of_mass(poses, anatomy), (on - off) / motion.rate
    times = np.linspace(0, seconds, len(path))
    sag = times * (seconds - times) / 2
    above = (path - np.linspace(path[0], path[-1], len(path))) @ up
    old = Arc(path[0], path[-1], -up * max(above @ sag / (sag @ sag), 1e-9), seconds)

    climb = (old.end - old.start) @ up
    way = old.end - old.start - climb * up
    travels = length(way) > ON_THE_SPOT * anatomy.size
    if travels and longer < -length(way):
        raise UserError(f"The jump is only {length(way):.3g} long: shorten it by less")
    end = old.end + longer * (unit(way) if travels else anatomy.facing(poses)[0])
    rise, least = old.rise + higher, max(climb, 0) + LOWEST * anatomy.size
    if higher < 0 and rise < least:
        raise UserError(f"The jump can be lowered by {max(old.rise - least, 0):.3g} at most")

    def rising(height: float) -> Arc:
        falls = np.sqrt(2 * (height - np.array([0, climb])) / gravity)
        return Arc(old.start, end, -gravity * up, float(falls.sum()))

    rise = max(rise, least)
    if longer > 0 and higher >= 0:
        # More height is cheaper than much more speed: take the least change of the launch.
        launch = old.launch - (old.launch @ up) * up + np.sqrt(2 * gravity * old.rise) * up
        heights = rise + np.linspace(0, longer, 100)
        rise = min(heights, key=lambda height: float(length(rising(height).launch - launch)))
    new = rising(rise)
    if not 2 / motion.rate <= new.seconds <= LONGEST_FLIGHT:
        raise UserError(
            f"The flight would take {new.seconds:.2g} s, not from two frames to "
            f"{LONGEST_FLIGHT:g} s: change the jump by less, or check the scene's gravity"
        )
    return old, new


def _stretched(count: int, off: int, old: int, new: float) -> Array:
    """The source's samples when `old` of them, from `off` on, take the time of `new`.

    The pace changes smoothly. After the landing it makes up the fraction of a sample.
    """
    added, ramp = round(new - old), min(old, new) / 2
    since = np.arange(count + added) - off

    def ramped(t: Array) -> Array:
        return np.clip(t, 0, ramp) ** 2 / (2 * ramp) + np.maximum(t - ramp, 0)

    during = np.minimum(since, new)
    delay = (new - old) / (new - ramp) * (ramped(during) - ramped(during - new + ramp))
    delay += (added - new + old) * ease((since - new) / (since[-1] - new))
    return np.clip(since + off - delay, 0, count - 1)


def _crouch(away: Array, speed: Array, size: float) -> Array:
    """A shift that leaves the flight's end at `speed`, and returns. `away` is seconds from it."""
    seconds = min(CROUCH_SECONDS, 27 / 4 * DEEPEST_CROUCH * size / max(float(length(speed)), 1e-30))
    away = np.clip(away, 0, seconds)
    return np.outer(away * (1 - away / seconds) ** 2, speed)
