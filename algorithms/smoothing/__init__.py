"""Removing noise and faults from a take, with its hits kept."""
