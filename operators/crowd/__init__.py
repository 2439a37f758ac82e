"""Crowds and flocks."""

from ..feature import Feature
from . import fitness, options, tools

FEATURE = Feature(tools.CLASSES, settings=options.settings(), stop=fitness.forget)
