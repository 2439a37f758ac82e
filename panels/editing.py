"""Editing a take's timing and style."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.editing.settings import edit_settings
from ..scene import armatures, sliders
from ..workflows.editing import preview
from ..workflows.steps.equalize import GAINS
from .common import ArmaturePanel, InSidebar, paragraph
from .lists import RowList


class EditPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_edit"
    bl_label = "Timing and Style"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("smooth_segment.mirror", icon="MOD_MIRROR")


class InEdit(InSidebar):
    bl_parent_id = EditPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}  # type: Any


class RetimePanel(InEdit, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_retime"
    bl_label = "Retime"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = edit_settings(context)
        column = layout.column(align=True)
        column.row(align=True).prop(settings, "retime_by", expand=True)
        column.prop(settings, settings.retime_by.lower())
        if settings.retime_by == "SPEED" and sliders.curve_of(settings, "speed"):
            paragraph(layout, context, "The speed follows its keys", "FCURVE")
        column = layout.column(align=True)
        column.prop(settings, "use_rate")
        if settings.use_rate:
            column.prop(settings, "rate")
            column.prop(settings, "set_scene_rate")
        layout.operator("smooth_segment.retime")


class TimeWarpPanel(InEdit, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_time_warp"
    bl_label = "Time Warp"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = edit_settings(context)
        layout.prop(settings, "reference", text="", placeholder="Reference")
        layout.prop(settings, "cost", text="")
        layout.prop(settings, "slope_limit")
        layout.operator("smooth_segment.time_warp")


class BlendPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_blend"
    bl_label = "Blend"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        for index, clip in enumerate(edit_settings(context).blend_clips):
            column = layout.column(align=True)
            _removable(column, clip, "action", "remove_blend_clip", index)
            column.prop(clip, "weight", slider=True)
        row = layout.row(align=True)
        row.operator("smooth_segment.add_blend_clip")
        row.operator("smooth_segment.blend")


def _removable(layout: Any, owner: Any, name: str, operator: str, index: int) -> None:
    row = layout.row(align=True)
    row.prop(owner, name, text="")
    row.operator(f"smooth_segment.{operator}", text="", icon="TRASH").index = index


class VerbList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_verbs"

    def draw_row(self, layout: Any, item: Any) -> None:
        layout.prop(item, "name", text="", emboss=False)


def _chosen_verb(context: Context) -> Any:
    settings = edit_settings(context)
    is_chosen = 0 <= settings.verb_index < len(settings.verbs)
    return settings.verbs[settings.verb_index] if is_chosen else None


class VerbsPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_verbs"
    bl_label = "Verbs and Adverbs"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, verb = edit_settings(context), _chosen_verb(context)
        row = layout.row()
        row.template_list(VerbList.bl_idname, "", settings, "verbs", settings, "verb_index", rows=2)
        column = row.column(align=True)
        column.operator("smooth_segment.add_verb", text="", icon="ADD")
        column.operator("smooth_segment.remove_verb", text="", icon="REMOVE")
        if not verb:
            return
        column = layout.column(align=True)
        for adverb in verb.adverbs:
            column.prop(adverb, "value", text=adverb.name, slider=True, translate=False)
        is_on = preview.stand_in(armatures.active_armature()) is not None
        row = layout.row(align=True)
        row.operator("smooth_segment.preview_verb", depress=is_on)
        row.operator("smooth_segment.bake_verb", text="Bake")
        if is_on:
            paragraph(layout, context, "Bake to keep what you see", "INFO")


class VerbSetUpPanel(InSidebar, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_verb_set_up"
    bl_parent_id = VerbsPanel.bl_idname
    bl_label = "Adverbs and Examples"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _chosen_verb(context) is not None

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        verb = _chosen_verb(context)
        column = layout.column(align=True)
        for index, adverb in enumerate(verb.adverbs):
            _removable(column, adverb, "name", "remove_adverb", index)
        column.operator("smooth_segment.add_adverb", icon="ADD")
        for index, example in enumerate(verb.examples):
            column = layout.column(align=True)
            _removable(column, example, "action", "remove_example", index)
            for axis, adverb in enumerate(verb.adverbs):
                column.prop(example, "place", index=axis, text=adverb.name, translate=False)
        layout.operator("smooth_segment.add_example", icon="ADD")


class EqualizerPanel(InEdit, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_equalizer"
    bl_label = "Equalizer"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = edit_settings(context)
        layout.prop(settings, "preset", text="")
        column = layout.column(align=True)
        for band in GAINS:
            column.prop(settings, band, slider=True)
        column = layout.column(align=True)
        column.prop(settings, "low_edge")
        column.prop(settings, "high_edge")
        layout.prop(settings, "part", text="")
        layout.prop(settings, "keep_feet")
        layout.operator("smooth_segment.equalize")


CLASSES = (
    *(VerbList, EditPanel, RetimePanel, TimeWarpPanel, BlendPanel),
    *(VerbsPanel, VerbSetUpPanel, EqualizerPanel),
)
