"""From the names of clips to their analysed steps."""

from collections.abc import Callable, Sequence

from bpy.types import Object

from ...algorithms.locomotion import graph
from ...algorithms.locomotion.analysis import Clip, analyse, require_biped, sized_for_walking
from ...algorithms.locomotion.coverage import Coverage, Found, Survey
from ...algorithms.locomotion.graph import Examples
from ...algorithms.motion.errors import UserError
from ...algorithms.motion.limits import Limit
from ...algorithms.numerics.progress import Progress, stage
from ...scene import caches, records, schema, takes
from ..background.sharing import shared_map
from ..job import Commit, Job, Outcome, counted

EXAMPLE_POSES = Limit(2_500_000, "bone poses at 60 a second")  # ten minutes of 65 bones
COVERAGE: records.Field[Coverage] = records.Field(
    "locomotion", schema.coverage(Coverage, Survey, Found)
)

# Those of the last analysis, by content.
_clips: dict[str, tuple[Clip, ...]] = caches.table(caches.Until.EXIT)
_built: dict[tuple[str, ...], tuple[Examples, Coverage]] = caches.table(caches.Until.EXIT)


def read_examples(armature: Object, names: Sequence[str]) -> Callable[[Progress], Examples]:
    """Reads the clips now. The function that it gives analyses them, and needs no Blender."""
    analyse_all = _read(armature, names)
    return lambda progress: analyse_all(progress)[0]


def survey(armature: Object, names: Sequence[str]) -> Job[Outcome]:
    """Stores on the armature what the examples hold and lack."""
    analyse_all = _read(armature, names)

    def compute(progress: Progress) -> Commit[Outcome]:
        examples, found = analyse_all(progress)
        message = (
            f"Found {counted(len(found.steps), 'step')} in {counted(len(found.clips), 'clip')}"
        )
        warnings = [f"The examples have no {' and no '.join(found.missing)}."] * bool(found.missing)
        if barren := [clip.name for clip in found.clips if not clip.steps]:
            warnings.append(f'No valid step is in "{barren[0]}", of {len(barren)} such.')

        def commit() -> Outcome:
            COVERAGE.set(armature, found)
            return Outcome(
                f"{message}, and dropped {found.dropped}", (*examples.anatomy.warnings(), *warnings)
            )

        return commit

    return Job(compute)


def _read(
    armature: Object, names: Sequence[str]
) -> Callable[[Progress], tuple[Examples, Coverage]]:
    if not names:
        raise UserError("There are no examples: add a clip that walks or runs, or Demo Examples")
    sources = [takes.read_clip(armature, name) for name in dict.fromkeys(names)]
    seconds = sum(take.timing.duration for take in sources)
    EXAMPLE_POSES.check(seconds * 60 * len(sources[0].rig.bones), "The list of examples")

    def compute(progress: Progress) -> tuple[Examples, Coverage]:
        longest = max(sources, key=lambda take: take.timing.duration)
        anatomy = sized_for_walking(longest.motion, longest.anatomy)
        require_biped(anatomy)
        body = repr((anatomy.roles(), round(anatomy.size, 6)))
        keys = tuple(f"{take.name} {body} {takes.content_key(take)}" for take in sources)
        if keys in _built:
            return _built[keys]
        new = {
            key: (take.name, take.motion)
            for key, take in zip(keys, sources, strict=True)
            if key not in _clips
        }
        found = shared_map(
            lambda clip, report: analyse(*clip, anatomy, report),
            list(new.values()),
            stage(progress, 0, 0.9),
        )
        _clips.update(zip(new, found, strict=True))
        for stale in _clips.keys() - keys:
            del _clips[stale]
        examples = graph.build([clip for key in keys for clip in _clips[key]], anatomy)
        _built.clear()
        by_name = {take.name: _clips[key] for key, take in zip(keys, sources, strict=True)}
        _built[keys] = examples, Coverage.of(examples, by_name)
        return _built[keys]

    return compute
