"""Joining clips, closing loops and moving travel."""
