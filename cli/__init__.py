"""The batch: arguments, worker processes and reports."""

from ..algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
