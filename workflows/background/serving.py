"""Inside the worker. It gets a line for each job, and ends with the Blender that started it.

Jobs, news and answers are files in one folder, since Windows cannot poll a pipe.
"""

import os
import shutil
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ...algorithms.motion.errors import UserError
from . import parcels

JOB, NEWS, ANSWER, STOP = "job", "news", "answer", "stop"


def serve(folder: Path) -> NoReturn:
    with suppress(KeyboardInterrupt):
        for _ in sys.stdin:
            _answer(folder)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)


def _answer(folder: Path) -> None:
    last = 0.0

    def tell(fraction: float) -> None:
        nonlocal last
        if time.monotonic() - last < 0.02:
            return
        last = time.monotonic()
        if (folder / STOP).exists():
            raise KeyboardInterrupt
        # The reader deletes the file, so the two never have it open together.
        if not (folder / NEWS).exists():
            parcels.pack(fraction, folder / NEWS)

    try:
        parcels.pack(parcels.unpack(folder / JOB)(tell), folder / ANSWER)
    except (UserError, MemoryError) as error:
        parcels.pack(error, folder / ANSWER)
    except Exception:
        parcels.pack(RuntimeError(traceback.format_exc()), folder / ANSWER)
