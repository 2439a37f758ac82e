"""Filters, solvers and fits that know nothing of bodies."""

from .deferred import deferring

__getattr__ = deferring(__name__)
