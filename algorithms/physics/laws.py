"""The laws and the effort as a convex cost of the loads, and how the loads follow from a change.

The loads are (frames, 2 + joints, 3): the ground's force, its moment about the centre of mass that
the search started from, and each joint's torque. Units are those of `dynamics`.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..body.ground_plane import level, spatial
from ..numerics.arrays import Array, dot, length, unit
from ..numerics.filters import averaged, running
from .dynamics import Body, centres, foot_shares, moments, pressure_centres, tipping_rows
from .support import AROUND, SOLE, Support

# Against a cost of about 300 for moving the whole body by a size, these leave a millimetre
# of the support, and a thousandth of gravity.
ON_GROUND = 3e4
IN_AIR = np.repeat([2e5, 3e6], 3)  # of the force, and of the moment
EFFORT = 1500.0  # of a squared torque; a body then leans by about 6° against a fifth of its mass
MARGIN = 0.012  # of the soles, which is kept free for what happens between the samples
GRIP = 0.9  # of the friction, likewise
LEAVING = 1.0  # weights, at most, on a foot that is down for only a part of a sample's time
LEEWAY = 0.1  # seconds by which a joint may work earlier or later than it did, at no cost
PUSH, PUSH_SECONDS = 0.3, 0.5  # of their strength, which joints have to spare that near a flight
SHIFT_SECONDS = 0.04  # over which the weight passes from foot to foot, at least


@dataclass(frozen=True, eq=False)
class Laws:
    body: Body
    rate: float
    masses: Array  # (frames, particles)
    origins: Array  # (frames, 3)
    feet: Array  # (frames, 2, 3)
    shares: Array  # (frames, 2)
    cone: Array  # (frames, faces, 6): times the force and moment, within the bounds
    bounds: Array  # (frames, faces)
    grounded: Array  # (frames,): the weight of that
    flying: Array  # (frames,): how far they are to be zero instead
    allowed: Array  # (frames, joints): the torque that costs nothing
    effort: Array  # (frames, 1): the weight of what goes beyond

    @classmethod
    def of(
        cls,
        body: Body,
        points: Array,
        support: Support,
        bearing: Array,
        carried: Array,
        binding: Array,
        friction: float,
        effort: float,
    ) -> Laws:
        """`points` are the source's particles, then its joints. `binding` (frames,) is 0 to 1."""
        rate, up = support.rate, body.up
        bare, stands = body.masses(0 * carried), np.asarray(bearing.any(axis=1))
        origins, feet = centres(points[:, : len(body.loads)], bare), support.soles.mean(axis=2)
        torques, shares = joint_torques(body, points, bare, support, bearing)
        allowed = running(
            averaged(length(torques), SHIFT_SECONDS * rate), round(LEEWAY * rate)
        ).max(-1)
        pushes = running(~stands, round(PUSH_SECONDS * rate)).any(axis=-1)
        allowed += averaged(pushes.astype(float), LEEWAY * rate)[:, None] * PUSH * body.strengths

        outward, ends = support.edges(bearing)
        tipping = tipping_rows(outward, ends - origins[:, None], up, SOLE - MARGIN)
        ahead = np.exp(1j * np.angle(level(outward[:, -len(AROUND)], up)))
        sliding = spatial(ahead[:, None] * AROUND, up) - GRIP * friction * up
        faces = np.hstack([sliding, np.tile(up, (len(sliding), 1, 1))])
        cone = np.hstack([tipping, np.pad(faces, ((0, 0), (0, 0), (0, 3)))])
        bounds = np.zeros(cone.shape[:2])
        bounds[:, -1] = np.where(support.touching.any(axis=1), np.inf, LEAVING)
        return cls(
            body,
            rate,
            body.masses(carried),
            origins,
            feet,
            shares,
            cone,
            bounds,
            ON_GROUND * binding * stands,
            binding * ~stands,
            np.minimum(allowed, body.strengths),
            EFFORT * effort * binding[:, None],
        )

    def linearised(self, points: Array, moves: Array) -> tuple[Array, Array]:
        """The loads, and their Jacobian (frames, loads * 3, 3 * width) by the change of the frame
        before, their own and the one after. `moves` (frames, points, 3, width) is the points'."""
        body, (count, size) = self.body, self.masses.shape
        (places, joints), (moved, swung) = (np.split(x, [size], axis=1) for x in (points, moves))
        forces = body.forces(places, self.masses, self.rate)
        levers = body.levers(places, joints, self.feet, self.shares)
        levers = np.hstack([(places - self.origins[:, None])[:, None], levers])
        loads = np.hstack([forces.sum(axis=1, keepdims=True), moments(levers, forces[:, None])])

        # Through the accelerations.
        rows = np.hstack([np.broadcast_to(np.eye(3), (count, 1, size, 3, 3)), _crossing(levers)])
        rows *= self.masses[:, None, :, None, None] * self.rate**2 / body.fall
        rows, flat = (
            rows.swapaxes(2, 3).reshape(count, -1, 3 * size),
            moved.reshape(count, 3 * size, -1),
        )
        before, own, after = (rows @ np.roll(flat, way, axis=0) for way in (1, 0, -1))
        # Through the levers.
        parts = body.below - (self.shares @ body.legs.T)[..., None]
        turned = (_crossing(forces) @ moved).reshape(count, size, -1)
        levered = np.zeros((*loads.shape, moves.shape[-1]))
        levered[:, 1] = -turned.sum(axis=1).reshape(count, 3, -1)
        levered[:, 2:] = _crossing(parts @ forces) @ swung - (parts @ turned).reshape(swung.shape)
        return loads, np.concatenate([before, levered.reshape(own.shape) - 2 * own, after], axis=2)

    def _beyond(self, wrench: Array) -> Array:
        return dot(self.cone, wrench[:, None]) - self.bounds

    def slopes(self, loads: Array, firmness: float) -> Array:
        """The cost's gradient, with the laws' weights times `firmness`."""
        wrench, torques = loads[:, :2].reshape(-1, 6), loads[:, 2:]
        beyond = np.maximum(self._beyond(wrench), 0) * self.grounded[:, None]
        pull = (beyond[:, None] @ self.cone)[:, 0] + self.flying[:, None] * IN_AIR * wrench
        excess = self.effort * np.maximum(length(torques) - self.allowed, 0)
        return np.hstack([firmness * pull.reshape(-1, 2, 3), excess[..., None] * unit(torques)])

    def curved(self, loads: Array, firmness: float, jacobian: Array) -> Array:
        """The cost's Hessian times the loads' Jacobian."""
        wrench, torques = loads[:, :2].reshape(-1, 6), loads[:, 2:]
        pressed = (self._beyond(wrench) > 0) * self.grounded[:, None]
        outer = (self.cone * pressed[..., None]).swapaxes(1, 2) @ self.cone
        outer = firmness * (outer + self.flying[:, None, None] * np.diag(IN_AIR))
        along = unit(torques)[..., :, None] * unit(torques)[..., None, :]
        within = (self.allowed / np.maximum(length(torques), 1e-12))[..., None, None]
        inner = (
            self.effort[..., None, None] * (within < 1) * (np.eye(3) - within * (np.eye(3) - along))
        )
        joints = inner @ jacobian[:, 6:].reshape(*torques.shape, -1)
        return np.hstack(
            [outer @ jacobian[:, :6], joints.reshape(len(loads), -1, joints.shape[-1])]
        )


def joint_torques(
    body: Body, points: Array, masses: Array, support: Support, bearing: Array
) -> tuple[Array, Array]:
    """(frames, joints, 3), and each foot's share (frames, feet) of the ground's force."""
    places, joints = np.split(points, [len(body.loads)], axis=1)
    origins, forces = centres(places, masses), body.forces(places, masses, support.rate)
    moment, feet = moments(places - origins[:, None], forces), support.soles.mean(axis=2)
    pressed = pressure_centres(forces.sum(axis=1), moment, origins, support.ground, body.up)
    shares = averaged(foot_shares(pressed, feet, bearing), SHIFT_SECONDS * support.rate) * bearing
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
    return moments(body.levers(places, joints, feet, shares), forces[:, None]), shares


def _crossing(vectors: Array) -> Array:
    """(..., 3, 3): the matrices that take the cross product from the left."""
    return np.tensordot(vectors, np.cross(np.eye(3)[:, None], np.eye(3)).swapaxes(1, 2), 1)
