"""Searching by example, and splicing."""

from typing import Any

from bpy.types import Context, Panel

from ..algorithms.motion.errors import UserError
from ..operators.library.tools import query_frames
from ..operators.options import panel_settings
from ..operators.running import session
from ..workflows.library import using
from .common import InSidebar, SubPanel, paragraph
from .lists import RowList


class HitList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_hits"

    def draw_row(self, layout: Any, item: Any) -> None:
        """The whole row is a button, so that a click previews the hit."""
        index, split = list(session().hits).index(item), layout.split(factor=0.74, align=True)
        icon = "MOD_MIRROR" if item.mirrored else "ACTION" if item.action else "FILE"
        texts = (f"{item.name}, {item.seconds[0]:.0f} s", icon), (f"{item.score:.0%}", "NONE")
        for text, shown in texts:
            split.operator(
                "smooth_segment.preview_hit", text=text, icon=shown, emboss=False, translate=False
            ).index = index


class LibraryPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_library"
    bl_label = "Library"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, state = panel_settings(context).library, session()
        layout.row().prop(settings, "query", expand=True)
        column = layout.column(align=True)
        if settings.query == "WORD":
            column.prop(settings, "text", text="", placeholder="Kick")
        else:
            try:
                column.label(text="Frames {} to {}".format(*query_frames(context)))
            except UserError as error:
                paragraph(column, context, str(error), "INFO")
            column.prop(settings, "part", text="")
        column.prop(settings, "folder", text="", placeholder="Folder")
        column.prop(settings, "count")
        if settings.query != "WORD":
            layout.prop(settings, "mirrored")
        layout.operator("smooth_segment.find_similar", icon="VIEWZOOM")
        if state.hits:
            layout.template_list(HitList.bl_idname, "", state, "hits", state, "hit_index", rows=4)
            row = layout.row(align=True)
            row.operator("smooth_segment.hit_to_clip", text="Make Clip")
            row.operator("smooth_segment.splice", text="Splice").hit = state.hit_index
        if using.PREVIEW.collection():
            layout.operator("smooth_segment.end_hit_preview", text="End Preview", icon="X")


class SplicePanel(InSidebar, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_splice"
    bl_parent_id = LibraryPanel.bl_idname
    bl_label = "Splice"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        settings, column = panel_settings(context).library, layout.column(align=True)
        column.prop(settings, "source", text="", placeholder="Source")
        column.prop(settings, "splice_part", text="")
        column.prop(settings, "fit", text="")
        column.prop(settings, "ease")
        row = column.row(align=True)
        row.active = not settings.auto_tuning
        row.prop(settings, "tuning")
        column.prop(settings, "auto_tuning")
        layout.operator("smooth_segment.splice", text="Splice Source")


CLASSES = (HitList, LibraryPanel, SplicePanel)
