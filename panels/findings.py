"""What is wrong with the take."""

from typing import Any

from bpy.types import Context, Panel

from ..operators import findings
from ..operators.running import session
from .common import SubPanel, paragraph
from .lists import RowList


class FindingList(RowList):
    bl_idname = "SMOOTH_SEGMENT_UL_findings"

    def draw_row(self, layout: Any, item: Any) -> None:
        split = layout.split(factor=0.38)
        split.label(text=item.kind.replace("_", " ").capitalize())
        split = split.split(factor=0.6)
        split.label(text=item.bone or "Object", translate=False)
        split.label(text=str(item.frame_start))


class FindingsPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_findings"
    bl_label = "Faults"
    bl_options = set()

    def draw_header_preset(self, context: Context) -> None:
        if findings.are_current():
            self.layout.operator(
                "smooth_segment.diagnose", text="", icon="FILE_REFRESH", emboss=False
            )

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        state = session()
        if not findings.are_current():
            layout.operator("smooth_segment.diagnose", icon="VIEWZOOM")
            return
        if not state.findings:
            layout.label(text="None found", icon="CHECKMARK")
            return
        rows = min(len(state.findings), 3)
        layout.template_list(
            FindingList.bl_idname,
            "",
            state,
            "findings",
            state,
            "finding_index",
            rows=rows,
            maxrows=rows,
        )
        chosen = state.findings[min(state.finding_index, len(state.findings) - 1)]
        frames = f"Frames {chosen.frame_start} to {chosen.frame_end}"
        paragraph(layout, context, f"{chosen.text}. {frames}", "INFO")


CLASSES = (FindingList, FindingsPanel)
