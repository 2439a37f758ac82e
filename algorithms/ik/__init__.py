"""The one inverse-kinematics solver. `solver.py` is its entry point."""
