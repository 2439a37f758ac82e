"""The model that every tool shares: rotations, skeletons, motions and kinematics."""
