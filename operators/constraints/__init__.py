"""Constraints."""

from ..feature import Feature

FEATURE = Feature()
