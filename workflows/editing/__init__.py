"""Changing the timing and the style of takes."""
