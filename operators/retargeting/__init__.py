"""Retargeting."""

from ..feature import Feature

FEATURE = Feature()
