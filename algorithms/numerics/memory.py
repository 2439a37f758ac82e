"""How much memory this process can ever have."""

import ctypes
import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

CONTAINER = Path("/sys/fs/cgroup/memory.max")


@cache
def installed_memory() -> int:
    """In bytes. On a render farm, a container's or the job's limit counts too."""
    if sys.platform == "win32":
        status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which begins with its size
        ctypes.windll.kernel32.GlobalMemoryStatusEx(status)
        return status[1]
    import resource

    bounds = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    bounds.append(resource.getrlimit(resource.RLIMIT_AS)[0])
    with suppress(OSError, ValueError):  # where there is none, it holds "max"
        bounds.append(int(CONTAINER.read_text()))
    return min(bound for bound in bounds if bound > 0)
