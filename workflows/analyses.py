"""The costly half of segmentation, kept for the Detail slider and for edits."""

from ..algorithms.numerics.progress import Progress, silent
from ..algorithms.segmentation.analysis import Analysis, analyse
from ..algorithms.segmentation.settings import Method
from ..scene.takes import Take, content_key

KEPT = 4

_cache: dict[str, Analysis] = {}


def analysis_of(take: Take, method: Method, progress: Progress = silent) -> tuple[str, Analysis]:
    """The analysis and its key, which is made from the take's content."""
    key = f"{method.name} {content_key(take)}"
    known = _cache.pop(key) if key in _cache else None
    _cache[key] = known or analyse(take.motion, take.anatomy, method, progress)
    for stale in list(_cache)[:-KEPT]:
        del _cache[stale]
    return key, _cache[key]


def cached(key: str | None) -> Analysis | None:
    return _cache.get(key or "")


def forget() -> None:
    _cache.clear()


def method_of(key: str | None) -> Method:
    return Method[key.split()[0]] if key else Method.NEIGHBOURS
