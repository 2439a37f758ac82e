"""Searching motion by example, and splicing body parts."""
