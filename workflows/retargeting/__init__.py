"""Giving the current take to another armature."""
