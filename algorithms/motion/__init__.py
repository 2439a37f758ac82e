"""The model that every tool shares: rotations, skeletons, motions and kinematics."""

from ..numerics.deferred import deferring

__getattr__ = deferring(__name__)
