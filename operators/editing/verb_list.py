"""The verbs that a scene stores, and the preview that follows their sliders."""

from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import (
    CollectionProperty,
    FloatProperty,
    FloatVectorProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Context, PropertyGroup, Scene

from ...algorithms.motion.errors import UserError
from ...algorithms.numerics.deferred import np
from ...scene import records, sliders
from ...workflows.editing import preview, verbs
from ...workflows.job import Outcome
from ..running import announce, session

MOST_ADVERBS = 8


def stored(scene: Scene) -> Any:
    settings = getattr(scene, "smooth_segment").edit  # noqa: B009
    if settings.version > records.VERSION:
        raise UserError("The Edit panel was saved by a newer Smooth & Segment: update the add-on")
    return settings


def chosen_row(scene: Scene) -> Any:
    settings = stored(scene)
    if not 0 <= settings.verb_index < len(settings.verbs):
        raise UserError("There is no verb yet: add one")
    return settings.verbs[settings.verb_index]


def chosen_verb(scene: Scene) -> "verbs.Verb":
    row = chosen_row(scene)
    for number, example in enumerate(row.examples, 1):
        if not example.action:
            raise UserError(f'Example {number} of "{row.name}" has no action: choose or remove it')
    places = np.reshape([example.place[:] for example in row.examples], (-1, MOST_ADVERBS))
    return verbs.Verb(
        row.name,
        tuple(example.action.name for example in row.examples),
        places[:, : len(row.adverbs)],
        tuple(adverb.value for adverb in row.adverbs),
        tuple(sliders.curve_of(adverb, "value") for adverb in row.adverbs),
    )


_complaints: set[str] = set()


@persistent
def show(scene: Any, *_: Any) -> None:
    if not scene.smooth_segment.edit.verbs or bpy.app.is_job_running("RENDER"):
        return
    try:
        if armature := preview.previewing(scene):
            preview.show(armature, chosen_verb(scene), scene)
    except UserError as error:
        _complaints.add(str(error))
        announce(Outcome("", (str(error),)))
    else:
        if session().warning in _complaints:  # the slider has left the place that caused it
            announce(Outcome(""))
        _complaints.clear()


def refresh(owner: Any, context: Context) -> None:
    show(owner.id_data)


@persistent
def _undone(*_: Any) -> None:
    show(bpy.context.scene)


def _handlers() -> list[tuple[Any, Any]]:
    handlers = bpy.app.handlers
    return [
        (handlers.frame_change_post, show),
        (handlers.undo_post, _undone),
        (handlers.redo_post, _undone),
    ]


def start() -> None:
    for handlers, handler in _handlers():
        handlers.append(handler)


def stop() -> None:
    for handlers, handler in _handlers():
        handlers.remove(handler)


def place_option(**more: Any) -> Any:
    return FloatVectorProperty(
        name="Place",
        description="How much of each adverb the example shows",
        size=MOST_ADVERBS,
        soft_min=-1,
        soft_max=1,
        **more,
    )


class Adverb(PropertyGroup):
    name: StringProperty(name="Adverb", description="What this axis stands for, such as Sad")
    value: FloatProperty(
        name="Amount",
        description="How much of this adverb the motion gets. Key it to change the style over time",
        soft_min=-1.25,
        soft_max=1.25,
        update=refresh,
    )


class Example(PropertyGroup):
    action: PointerProperty(
        name="Example",
        description="A clip of this verb; loops do best",
        type=Action,
        update=refresh,
    )
    place: place_option(update=refresh, options=set())


class StoredVerb(PropertyGroup):
    name: StringProperty(name="Verb", description="What the examples have in common, such as Walk")
    adverbs: CollectionProperty(type=Adverb)
    examples: CollectionProperty(type=Example)
