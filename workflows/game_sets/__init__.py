"""Make Game Set."""

from ..deferred import deferring

__getattr__ = deferring(__name__)
