"""Fitting a motion to the scene: motion warping, goals over time, and jumps."""
