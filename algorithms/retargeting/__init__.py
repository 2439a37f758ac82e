"""Giving a motion to a body with other names, proportions and rest pose."""
