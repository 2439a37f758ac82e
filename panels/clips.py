"""Clips, sequences, and finishing."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.game_sets import previewed
from ..operators.options import panel_settings
from ..operators.running import session
from ..operators.sequence_list import list_of
from ..scene import armatures
from ..workflows.settings import CLIP_OPTIONS
from ..workflows.steps.move_travel import CARRIED
from .common import ArmaturePanel, SubPanel


class ClipsPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_clips"
    bl_label = "Clips and Loops"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for name in CLIP_OPTIONS:
            column.prop(panel_settings(context), name)
        layout.operator("smooth_segment.make_clips")
        layout.operator("smooth_segment.trim")
        column = layout.column(align=True)
        column.prop(panel_settings(context), "loop_cycles")
        column.prop(panel_settings(context), "loop_to_origin")
        row = column.row(align=True)
        row.operator("smooth_segment.make_loop").in_place = False
        row.operator("smooth_segment.make_loop", text="In Place").in_place = True
        _carried(layout, context).operator_menu_enum("smooth_segment.move_travel", "to")


class GameSetPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_game_set"
    bl_label = "Game Set"
    bl_options = set()

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        panel = panel_settings(context)
        layout.prop(panel, "game_set_folder", placeholder="The current take")
        layout.prop(panel.retarget, "target", text="Character", placeholder="This armature")
        layout.prop(panel, "game_set_engine")
        layout.operator("smooth_segment.make_game_set", icon="EXPORT")
        column, shown = layout.column(align=True), previewed()
        for index, clip in enumerate(session().game_set.clips):
            row, is_playing = column.split(factor=0.6, align=True), index == shown
            row.operator(
                "smooth_segment.preview_game_clip",
                text=clip.name,
                icon="PAUSE" if is_playing else "ERROR" if clip.is_poor else "PLAY",
                depress=is_playing,
                translate=False,
            ).index = index
            row.label(text=f" Loop, {clip.speed:.1f} m/s" if clip.loops else " Once")


class GameClipsPanel(ArmaturePanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_game_set_settings"
    bl_parent_id = GameSetPanel.bl_idname
    bl_label = "Clip Settings"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for name in ("fps", "cycles", "in_place"):
            column.prop(panel_settings(context), f"game_set_{name}")
        _carried(layout, context)


def _carried(layout: Any, context: Context) -> Any:
    column = layout.column(align=True)
    column.label(text="The root carries")
    grid = column.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
    for name in CARRIED:
        grid.prop(panel_settings(context), f"travel_{name}", toggle=True)
    return column


class SequencePanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_sequence"
    bl_label = "Sequence"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and context.object.type == "ARMATURE"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        listed = list_of(armatures.active_armature())
        layout.operator("smooth_segment.fill_sequence")
        row = layout.row()
        row.template_list("SMOOTH_SEGMENT_UL_clips", "", listed, "clips", listed, "index", rows=4)
        column = row.column(align=True)
        column.operator("smooth_segment.add_clip", text="", icon="ADD")
        column.operator("smooth_segment.remove_clip", text="", icon="REMOVE")
        column.separator()
        for direction in ("UP", "DOWN"):
            button = column.operator("smooth_segment.move_clip", text="", icon=f"TRIA_{direction}")
            button.direction = direction
        if 0 <= listed.index < len(listed.clips):
            clip = listed.clips[listed.index]
            layout.prop(clip, "action", text="")
            for switch, name in (("use_blend", "blend"), ("use_trim", "trim")):
                layout.prop(clip, switch)
                if getattr(clip, switch):
                    layout.row(align=True).prop(clip, name, text="")
        row = layout.row(align=True)
        row.operator("smooth_segment.sequence", text="Build")
        row.operator("smooth_segment.realign")


class FinishPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_finish"
    bl_label = "Finish"
    bl_options = set()

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.operator("smooth_segment.bake")
        column = layout.column(align=True)
        column.prop(panel_settings(context), "tolerance")
        column.operator("smooth_segment.reduce_keys")
        layout.operator("smooth_segment.export", icon="EXPORT")


CLASSES = (ClipsPanel, SequencePanel, GameSetPanel, GameClipsPanel)
