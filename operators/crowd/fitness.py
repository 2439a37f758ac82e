"""The fitness curve as a picture that a panel can show."""

from functools import cache, lru_cache
from typing import Any

from bpy.utils import previews

from ...algorithms.numerics.deferred import np

SIDE, MARGIN = 128, 8  # pixels
PAPER, LINE = (0.11, 0.11, 0.11, 1), (0.45, 0.85, 0.45, 1)

growing: list[float] = []  # the curve of the training that is running


def show(curve: tuple[float, ...]) -> None:
    growing[:] = curve


@cache
def _pictures() -> Any:
    return previews.new()


@lru_cache(maxsize=1)
def icon(curve: tuple[float, ...]) -> int:
    """Generations run to the right. The lowest and the highest fitness span the height."""
    heights = (np.array(curve) - min(curve)) / max(np.ptp(curve), 1e-9) * (SIDE - 2 * MARGIN)
    edges = np.interp(np.linspace(0, len(curve) - 1, SIDE + 1), range(len(curve)), heights + MARGIN)
    low, high = np.sort([edges[:-1], edges[1:]], axis=0)
    rows = np.arange(SIDE, dtype=np.float32)[:, None]
    ink = np.clip(1.5 - np.maximum(low - rows, rows - high), 0.15 * (rows < low), 1)
    pixels = (PAPER + ink[..., None] * np.subtract(LINE, PAPER)).astype(np.float32)
    _pictures().clear()  # Blender keeps showing a picture that has changed
    picture = _pictures().new("fitness")
    picture.image_size = SIDE, SIDE
    picture.image_pixels_float.foreach_set(pixels.ravel())
    return picture.icon_id


def forget() -> None:
    previews.remove(_pictures())
    _pictures.cache_clear()
    icon.cache_clear()
