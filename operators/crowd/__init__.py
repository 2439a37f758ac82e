"""Crowd."""

from ..feature import Feature

FEATURE = Feature()
