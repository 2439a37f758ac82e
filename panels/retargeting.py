"""Retargeting, and the bone map."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.options import panel_settings
from ..operators.retargeting.bone_map import folder
from ..operators.sequence_list import list_of
from ..scene import armatures
from ..workflows.performance import casts
from ..workflows.presets import preset_names
from ..workflows.retargeting.adjustments import OPTIONS
from .common import SubPanel, paragraph
from .lists import RowList


class RetargetPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_retarget"
    bl_label = "Retarget"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context).retarget
        layout.prop(settings, "target", text="", icon="ARMATURE_DATA", placeholder="Target")
        for other in casts.others_selected() if panel_settings(context).selected else ():
            if other != settings.target:
                layout.prop(list_of(other), "character", text=other.name, translate=False)
        column = layout.column(align=True)
        column.label(text="Keep in place:")
        column.prop(settings, "feet")
        column.prop(settings, "touching_hands")
        column.prop(settings, "near", text="", icon="OBJECT_DATA", placeholder="Hands near")
        layout.prop(settings, "limbs_out")
        column = layout.column(align=True)
        column.label(text="Hands without fingers:")
        row = column.row(align=True)
        row.prop(settings, "left_hand", text="")
        row.prop(settings, "right_hand", text="")
        layout.operator("smooth_segment.retarget")


class BoneList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_bone_map"

    def draw_row(self, layout: Any, item: Any) -> None:
        split, source = layout.split(factor=0.42), armatures.active_armature()
        split.label(text=item.name.rpartition(":")[2], translate=False)
        split.prop_search(item, "source", source.data, "bones", text="", icon="BLANK1")


class BoneMapPresets(Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_bone_map_presets"
    bl_label = "Bone Map Presets"
    bl_description = "Save and load bone maps"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        column.emboss = "PULLDOWN_MENU"
        column.operator("smooth_segment.clear_bone_map", text="Automatic")
        for name in preset_names(folder()):
            row = column.row(align=True)
            row.operator("smooth_segment.load_bone_map", text=name, translate=False).name = name
            row.operator("smooth_segment.remove_bone_map", text="", icon="REMOVE").name = name
        layout.operator("smooth_segment.save_bone_map", icon="ADD")


class BoneMapPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_bone_map"
    bl_parent_id = RetargetPanel.bl_idname
    bl_label = "Bone Map"

    def draw_header_preset(self, context: Context) -> None:
        layout: Any = self.layout
        layout.emboss = "NONE"
        layout.popover(BoneMapPresets.bl_idname, text="", icon="PRESET")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        target = panel_settings(context).retarget.target
        if not target:
            paragraph(layout, context, "Choose a target first", "INFO")
            return
        stored, row = list_of(target).bone_map, layout.row(align=True)
        row.operator("smooth_segment.match_bones")
        if not stored.bones:
            paragraph(layout, context, "Automatic. Match Bones lists it for editing", "INFO")
            return
        row.operator("smooth_segment.clear_bone_map", text="", icon="X")
        layout.template_list(BoneList.bl_idname, "", stored, "bones", stored, "index", rows=8)
        if 0 <= stored.index < len(stored.bones):
            layout.column().prop(stored.bones[stored.index], "turn")


class AdjustPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_retarget_adjust"
    bl_parent_id = RetargetPanel.bl_idname
    bl_label = "Adjust"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings = panel_settings(context).retarget
        if not settings.target:
            paragraph(layout, context, "Choose a target first", "INFO")
            return
        layout.prop(settings, "live")
        column = layout.column(align=True)
        for name in OPTIONS:
            column.prop(list_of(settings.target).bone_map, name)


class LimbsPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_limbs"
    bl_label = "Limbs and Hands"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("smooth_segment.keep_limbs_out", icon="MOD_PHYSICS")
        column = layout.column(align=True)
        for name in ("left", "right", "falloff"):
            column.prop(panel_settings(context), f"hands_{name}")
        layout.operator("smooth_segment.pose_hands", icon="VIEW_PAN")


CLASSES = (RetargetPanel, BoneList, BoneMapPresets, AdjustPanel, BoneMapPanel, LimbsPanel)
