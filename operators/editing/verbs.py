"""Setting up, previewing and baking verbs."""

from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context

from ...algorithms.motion.errors import UserError
from ...workflows import results
from ...workflows.editing import preview, verbs
from ...workflows.job import Job, Outcome
from ..sequences import ARGUMENT
from .blending import ListEdit, OnClips, index_option, remove_row, unlisted_take
from .verb_list import MOST_ADVERBS, chosen_row, chosen_verb, show, stored


class VerbEdit(ListEdit):
    def finished(self, context: Context, outcome: Any) -> None:
        super().finished(context, outcome)
        show(context.scene)


class AddVerb(VerbEdit):
    """Add a verb: one kind of action, of which you have examples in several styles"""

    bl_idname = "smooth_segment.add_verb"
    bl_label = "Add Verb"

    name: StringProperty(name="Name", description="Such as Walk", default="Verb", options=ARGUMENT)

    def work(self, context: Context) -> Outcome:
        _end_preview(context)
        settings = stored(context.scene)
        settings.verbs.add().name = self.properties.name
        settings.verb_index = len(settings.verbs) - 1
        return Outcome("Now add adverbs and examples")


class RemoveVerb(VerbEdit):
    """Remove the chosen verb and the keys on its sliders. The examples' actions stay"""

    bl_idname = "smooth_segment.remove_verb"
    bl_label = "Remove Verb"

    def work(self, context: Context) -> Outcome:
        chosen_row(context.scene)
        _end_preview(context)
        settings = stored(context.scene)
        outcome = remove_row(settings.verbs, settings.verb_index, "verb")
        settings.verb_index = max(settings.verb_index - 1, 0)
        return outcome


class AddAdverb(VerbEdit):
    """Add an axis on which the examples differ, such as Sad or Brisk"""

    bl_idname = "smooth_segment.add_adverb"
    bl_label = "Add Adverb"

    name: StringProperty(name="Name", description="Such as Sad", default="Adverb", options=ARGUMENT)

    def work(self, context: Context) -> Outcome:
        adverbs = chosen_row(context.scene).adverbs
        if len(adverbs) >= MOST_ADVERBS:
            raise UserError(f"A verb has at most {MOST_ADVERBS} adverbs: remove one first")
        adverbs.add().name = self.properties.name
        return Outcome("Added an adverb")


class RemoveAdverb(VerbEdit):
    """Remove this adverb and the keys on its slider"""

    bl_idname = "smooth_segment.remove_adverb"
    bl_label = "Remove Adverb"

    index: index_option()

    def work(self, context: Context) -> Outcome:
        verb = chosen_row(context.scene)
        outcome = remove_row(verb.adverbs, self.index, "adverb")
        for example in verb.examples:
            example.place = (*example.place[: self.index], *example.place[self.index + 1 :], 0)
        return outcome


class AddExample(VerbEdit):
    """Add an example clip, placed where the sliders are"""

    bl_idname = "smooth_segment.add_example"
    bl_label = "Add Example"

    action: StringProperty(name="Action", description="The clip's name", options=ARGUMENT)

    def work(self, context: Context) -> Outcome:
        verb = chosen_row(context.scene)
        action = bpy.data.actions.get(self.action) if self.action else unlisted_take(verb.examples)
        if self.action and not action:
            raise UserError(f'There is no action named "{self.action}": choose another clip')
        example = verb.examples.add()
        example.place[: len(verb.adverbs)] = [adverb.value for adverb in verb.adverbs]
        example.action = action
        return Outcome("Added an example")


class RemoveExample(VerbEdit):
    """Take this example out of the verb. Its action stays"""

    bl_idname = "smooth_segment.remove_example"
    bl_label = "Remove Example"

    index: index_option()

    def work(self, context: Context) -> Outcome:
        return remove_row(chosen_row(context.scene).examples, self.index, "example")


class PreviewVerb(OnClips):
    """Have the armature follow the sliders. Press again to go back to the take"""

    bl_idname = "smooth_segment.preview_verb"
    bl_label = "Preview"
    bl_options = {"UNDO"}

    def work(self, context: Context) -> Job[Outcome] | Outcome:
        armature = results.ready_armature()
        if preview.stand_in(armature):
            return preview.stop(armature)
        return preview.start(armature, chosen_verb(context.scene))

    def finished(self, context: Context, outcome: Any) -> None:
        context.view_layer.update()  # or the new action would be played over the first pose
        show(context.scene)


class BakeVerb(OnClips):
    """Make an action of the verb as the sliders say, with planted feet"""

    bl_idname = "smooth_segment.bake_verb"
    bl_label = "Bake Verb"

    def work(self, context: Context) -> Job[Outcome]:
        armature = results.ready_armature()
        return preview.ending(armature, verbs.bake(armature, chosen_verb(context.scene)))


def _end_preview(context: Context) -> None:
    if armature := preview.previewing(context.scene):
        preview.stop(armature)


CLASSES = (
    *(AddVerb, RemoveVerb, AddAdverb, RemoveAdverb, AddExample, RemoveExample),
    *(PreviewVerb, BakeVerb),
)
