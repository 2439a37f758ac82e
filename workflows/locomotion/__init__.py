"""Walking and running from examples."""

from ..deferred import deferring

__getattr__ = deferring(__name__)
