"""Undoing what trackers do, and making lost motion anew."""
