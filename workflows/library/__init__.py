"""Searching for motion, and using what is found."""
