"""Files that another program has open."""

import errno
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from smooth_and_segment.workflows import files


@contextmanager
def held(*paths):
    """On Windows they are really open. Elsewhere that hinders nothing, so its refusal is staged."""
    names, replace = {os.path.abspath(path) for path in paths}, Path.replace  # noqa: PTH100

    def refusing(self, target):
        if os.path.abspath(target) in names:  # noqa: PTH100
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "WAITS", (0.001,))
        for path in paths:
            stack.enter_context(path.open("rb"))
        if os.name != "nt":
            patch.setattr(Path, "replace", refusing)
        yield
