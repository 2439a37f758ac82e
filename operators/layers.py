"""Layers above the take."""

from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context

from ..scene import armatures
from ..workflows import layering, results
from ..workflows.job import Outcome
from .running import Tool


class LayerTool(Tool):
    bl_options = {"UNDO"}  # adjusting it would undo a pose that has no keys


class Named:
    name: StringProperty(
        name="Layer", description="Its name; by default the top one", options={"SKIP_SAVE"}
    )


class AddLayer(LayerTool):
    """Add an empty layer above the take. The next keys go into it, and add to the performance"""

    bl_idname = "smooth_segment.add_layer"
    bl_label = "Add Layer"

    name: StringProperty(
        name="Name", description="The layer's name", default="Layer", options={"SKIP_SAVE"}
    )

    def work(self, context: Context) -> Outcome:
        return layering.add(results.ready_armature(), self.name)


class ChooseLayer(Named, LayerTool):
    """Have this layer take the next keys. That puts it on top"""

    bl_idname = "smooth_segment.choose_layer"
    bl_label = "Key This Layer"

    def work(self, context: Context) -> Outcome:
        return layering.choose(results.ready_armature(), self.name)


class EditLayer(Named, LayerTool):
    """Mute this layer or let it play, or set its weight"""

    bl_idname = "smooth_segment.edit_layer"
    bl_label = "Mute or Weigh Layer"

    weight: FloatProperty(
        name="Weight",
        description="How much of the layer plays",
        default=1,
        min=0,
        max=1,
        options={"SKIP_SAVE"},
    )
    mute: BoolProperty(name="Mute", description="Whether it is silent", options={"SKIP_SAVE"})

    def work(self, context: Context) -> Outcome:
        weight, mute = (
            getattr(self, name) if self.properties.is_property_set(name) else None
            for name in ("weight", "mute")
        )
        return layering.edit(results.ready_armature(), self.name, weight, mute)


class SoloLayer(Named, LayerTool):
    """Play the take with this layer alone. Press again for all layers"""

    bl_idname = "smooth_segment.solo_layer"
    bl_label = "Solo Layer"

    def work(self, context: Context) -> Outcome:
        return layering.solo(results.ready_armature(), self.name)


class RemoveLayer(Named, LayerTool):
    """Take this layer off the take. Its action stays in the file"""

    bl_idname = "smooth_segment.remove_layer"
    bl_label = "Remove Layer"

    def work(self, context: Context) -> Outcome:
        return layering.remove(results.ready_armature(), self.name)


class ZeroKey(LayerTool):
    """Key the layer to change nothing here, on the selected bones, or else on all that it keys"""

    bl_idname = "smooth_segment.zero_key"
    bl_label = "Zero Key"

    def work(self, context: Context) -> Outcome:
        armature = results.ready_armature()
        return layering.zero_key(
            armature, armatures.selected_bones(armature) if armature.mode == "POSE" else ()
        )


class OffsetTake(LayerTool):
    """Hold the change that you have just posed through the whole take, in a new layer"""

    bl_idname = "smooth_segment.offset_take"
    bl_label = "Offset Whole Take"

    def work(self, context: Context) -> Outcome:
        return layering.offset_whole_take(results.ready_armature())


class MergeLayers(LayerTool):
    """Make one new action of the take and its playing layers"""

    bl_idname = "smooth_segment.merge_layers"
    bl_label = "Merge Layers"

    def work(self, context: Context) -> Outcome:
        return layering.merge(results.ready_armature())


CLASSES = (
    AddLayer,
    ChooseLayer,
    EditLayer,
    SoloLayer,
    RemoveLayer,
    ZeroKey,
    OffsetTake,
    MergeLayers,
)
