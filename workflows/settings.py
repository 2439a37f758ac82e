"""What the main job can be asked to do."""

from dataclasses import dataclass, field

from ..algorithms.segmentation.settings import Method, SegmentSettings
from ..algorithms.smoothing.settings import SmoothSettings

STEPS = ("smooth", "lock_feet", "segment", "reduce_keys", "nla")  # in the order that they run
MAIN_STEPS = frozenset({"smooth", "segment", "nla"})


@dataclass(frozen=True)
class JobSettings:
    steps: frozenset[str] = MAIN_STEPS
    smoothing: SmoothSettings = field(default_factory=SmoothSettings)
    frames: tuple[float, float] | None = None  # the first and last frame to smooth
    segmenting: SegmentSettings = field(default_factory=SegmentSettings)
    segment_method: Method = Method.NEIGHBOURS
    tolerance: float = 0.005  # scene units that a joint may move when keys are reduced
