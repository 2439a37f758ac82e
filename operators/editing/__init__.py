"""Editing."""

from ..feature import Feature

FEATURE = Feature()
