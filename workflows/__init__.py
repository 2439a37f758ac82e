"""One function for each job: read, compute, write. The panel and the batch both run these."""

from ..algorithms.numerics.deferred import deferring

__getattr__ = deferring(__name__)
