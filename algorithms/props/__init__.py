"""Rigid things that move with a body: which hand holds them, and keeping them there."""
