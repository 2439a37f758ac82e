"""From the names of clips to their analysed steps."""

from collections.abc import Callable, Sequence

from bpy.types import Object

from ...algorithms.locomotion import graph
from ...algorithms.locomotion.analysis import Clip, analyse, require_biped
from ...algorithms.locomotion.graph import Examples
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import Limit
from ...algorithms.motion.progress import Progress, stage
from ...scene import takes

EXAMPLE_POSES = Limit(2_500_000, "bone poses at 60 a second")  # ten minutes of 65 bones

_clips: dict[str, tuple[Clip, ...]] = {}  # those of the last analysis, by content
_built: dict[tuple[str, ...], Examples] = {}


def read_examples(armature: Object, names: Sequence[str]) -> Callable[[Progress], Examples]:
    """Reads the clips now. The function that it gives analyses them, and may run on a thread."""
    if not names:
        raise UserError("There are no examples: add a clip in which the character walks or runs")
    sources = [takes.read_clip(armature, name) for name in dict.fromkeys(names)]
    seconds = sum(take.timing.duration for take in sources)
    EXAMPLE_POSES.check(seconds * 60 * len(sources[0].rig.bones), "The list of examples")

    def compute(progress: Progress) -> Examples:
        longest = max(sources, key=lambda take: take.timing.duration)
        anatomy = longest.anatomy
        require_biped(anatomy)
        body = repr((anatomy.roles(), round(anatomy.size, 6)))
        keys = tuple(f"{take.name} {body} {takes.content_key(take)}" for take in sources)
        if keys in _built:
            return _built[keys]
        done = 0.0
        for key, take in zip(keys, sources, strict=True):
            share = 0.9 * take.timing.duration / seconds
            if key not in _clips:
                report = stage(progress, done, done + share)
                _clips[key] = analyse(take.name, take.motion, anatomy, report)
            done += share
        for stale in _clips.keys() - keys:
            del _clips[stale]
        examples = graph.build([clip for key in keys for clip in _clips[key]], anatomy)
        _built.clear()
        _built[keys] = examples
        return examples

    return compute


def forget() -> None:
    _clips.clear()
    _built.clear()
