"""Driving an armature from animated empties."""
