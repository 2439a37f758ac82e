"""The list of examples on an armature, and their analysis."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Action, Context, Object, PropertyGroup

from ...algorithms.motion.errors import UserError
from ...scene import armatures, playback, records, takes
from ...workflows import results
from ...workflows.job import Job, Outcome, counted
from ...workflows.locomotion import demo, examples
from ..options import with_options
from ..running import Tool
from ..sequence_list import OVERRIDABLE, list_of
from ..sequences import ARGUMENT, ClipName

CLIPS = {"clips": CollectionProperty(type=ClipName, options=ARGUMENT)}


class ExampleRow(PropertyGroup):
    action: PointerProperty(
        name="Example", description="A clip that walks or runs", type=Action, override=OVERRIDABLE
    )


class ExampleList(PropertyGroup):
    version: IntProperty(override=OVERRIDABLE)
    rows: CollectionProperty(type=ExampleRow, override=OVERRIDABLE | {"USE_INSERTION"})
    index: IntProperty(name="Example", description="The chosen example", override=OVERRIDABLE)


def listed(armature: Object) -> list[str]:
    stored = list_of(armature).examples
    if stored.version > records.VERSION:
        raise UserError("The examples were saved by a newer Smooth & Segment: update the add-on")
    return [row.action.name for row in stored.rows if row.action]


def store(armature: Object, names: Iterable[str]) -> None:
    stored = list_of(armature).examples
    stored.version = records.VERSION
    stored.rows.clear()
    for number, name in enumerate(dict.fromkeys(names)):
        row = stored.rows.add()
        row.name, row.action = str(number), bpy.data.actions[name]
    stored.index = max(min(stored.index, len(stored.rows) - 1), 0)


def chosen(armature: Object, given: Iterable[Any]) -> list[str]:
    """The clips that an operator was given; else those listed; else the current take."""
    if names := [clip.name for clip in given] or listed(armature):
        return names
    slot = takes.current_slot(armature) if playback.playing_slots(armature) else None
    return [slot.name] if slot else []


class WithExamples(Tool):
    """It needs an armature, but no take."""

    @classmethod
    def check_ready(cls) -> None:
        armatures.editable_armature()


class Travelling(WithExamples):
    """A take that serves as the example is listed, or the next run would learn from this result."""

    def examples(self, armature: Object) -> list[str]:
        self._used = chosen(armature, self.clips)
        return self._used

    def finished(self, context: Context, outcome: Any) -> None:
        if not self.clips and not listed(armatures.editable_armature()):
            store(
                armatures.editable_armature(),
                [name for name in self._used if name in bpy.data.actions],
            )


class AddExamples(WithExamples):
    """Add the current take to the examples, and those of the other selected armatures"""

    bl_idname = "smooth_segment.add_locomotion_examples"
    bl_label = "Add Locomotion Examples"

    action: StringProperty(
        name="Action", description="Add this action instead", options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Outcome:
        armature, names = results.ready_armature(), [self.action]
        if not self.action:
            others = [
                each for each in context.view_layer.objects.selected if each.type == "ARMATURE"
            ]
            players = [o for o in dict.fromkeys([armature, *others]) if playback.playing_slots(o)]
            names = [slot.name for slot in map(takes.current_slot, players) if slot]
        if not names:
            raise UserError("There is no take to add: select the captures, and last the character")
        for name in names:
            takes.read_clip(armature, name)
        store(armature, listed(armature) + names)
        return Outcome(f"There are {counted(len(listed(armature)), 'example')}")


class RemoveExample(WithExamples):
    """Take the chosen clip off the list of examples"""

    bl_idname = "smooth_segment.remove_locomotion_example"
    bl_label = "Remove Locomotion Example"

    @classmethod
    def check_ready(cls) -> None:
        if not list_of(armatures.editable_armature()).examples.rows:
            raise UserError("There are no examples on the list")

    def work(self, context: Context) -> Outcome:
        armature = armatures.editable_armature()
        stored = list_of(armature).examples
        stored.rows.remove(min(max(stored.index, 0), len(stored.rows) - 1))
        store(armature, listed(armature))
        return Outcome("Removed the example")


class AddDemoExamples(WithExamples):
    """Generate walks and runs, with turns, starts and stops, as examples for this character"""

    bl_idname = "smooth_segment.add_demo_examples"
    bl_label = "Add Demo Examples"

    def work(self, context: Context) -> "Job[demo.Generated]":
        return demo.add_examples(results.ready_armature())

    def finished(self, context: Context, outcome: Any) -> None:
        armature = armatures.editable_armature()
        store(armature, [*listed(armature), *outcome.names])


@with_options(CLIPS)
class Analyse(WithExamples):
    """Repair the examples, cut them into steps, and show which speeds and turns they cover"""

    bl_idname = "smooth_segment.analyse_locomotion"
    bl_label = "Analyse Examples"

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        return examples.survey(armature, chosen(armature, self.clips))


CLASSES = (ExampleRow, ExampleList, AddExamples, RemoveExample, AddDemoExamples, Analyse)
