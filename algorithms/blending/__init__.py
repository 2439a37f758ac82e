"""Joining clips, closing loops, planting feet and moving travel."""
