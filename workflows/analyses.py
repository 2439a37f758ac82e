"""The costly half of segmentation, kept for the Detail slider and for edits."""

from ..algorithms.numerics.progress import Progress, silent
from ..algorithms.segmentation.analysis import Analysis, analyse
from ..algorithms.segmentation.settings import Method
from ..scene import caches
from ..scene.takes import Take, content_key

KEPT = 4

_cache: dict[str, Analysis] = caches.table(caches.Until.EXIT)


def analysis_of(
    take: Take, method: Method, progress: Progress = silent, names: bool = False
) -> tuple[str, Analysis]:
    """The analysis and its key, which is made from the take's content."""
    key = f"{_kind(method, names)} {content_key(take)}"
    analysis = _cache.get(key) or analyse(take.motion, take.anatomy, method, progress, names)
    keep(key, analysis)
    return key, analysis


def keep(key: str, analysis: Analysis) -> None:
    """For a commit to call too, since the job may have run in the worker."""
    _cache.pop(key, None)
    _cache[key] = analysis
    for stale in list(_cache)[:-KEPT]:
        del _cache[stale]


def cached(key: str | None) -> Analysis | None:
    return _cache.get(key or "")


def suits(key: str, method: Method, names: bool) -> bool:
    return key.rpartition(" ")[0] == _kind(method, names)


def _kind(method: Method, names: bool) -> str:
    return method.name + " NAMED" * names


def method_of(key: str | None) -> Method:
    return Method[key.split()[0]] if key else Method.NEIGHBOURS
