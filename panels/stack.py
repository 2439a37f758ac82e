"""The steps that made the current take, one under another like modifiers."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Panel

from ..operators.running import session
from ..operators.watcher import is_editing
from ..scene import armatures, caches, records
from ..workflows import inspection, recipes
from ..workflows.steps import STEPS
from .common import SubPanel, paragraph

if TYPE_CHECKING:
    from ..scene.schema import Entry

_objection: dict[str, str] = caches.table(caches.Until.LOAD)


class StackPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_stack"
    bl_label = "Steps"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        slot = super().poll(context) and recipes.shown_result(armatures.active_armature())
        return bool(slot and records.RECIPE.get(slot))

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        armature = armatures.active_armature()
        slot = recipes.shown_result(armature)
        if not is_editing():  # reading every key on each move of the mouse would slow a drag
            _objection["text"] = inspection.why_no_stack(slot, armature)
        if _objection.get("text"):
            paragraph(layout, context, _objection["text"], "INFO")
            return
        rows = session().stack
        for index, entry in enumerate(records.RECIPE.get(slot).entries):
            if index == len(rows):
                rows.add().index = index
            _draw_step(layout.box().column(), rows[index], entry)


def _draw_step(layout: Any, row: Any, entry: "Entry") -> None:
    step = STEPS[entry.step]
    names = [
        name
        for name, option in step.options.items()
        if "HIDDEN" not in option.look.get("options", ())
    ]
    header = layout.row(align=True)
    if names[1:]:
        arrow = "DOWNARROW_HLT" if row.is_open else "RIGHTARROW"
        header.prop(row, "is_open", text="", icon=arrow, emboss=False)
    else:
        header.label(icon="BLANK1")
    title = header.row()
    title.active = row.enabled
    title.label(text=step.label, icon=step.icon)
    header.prop(
        row, "enabled", text="", icon="RESTRICT_VIEW_OFF" if row.enabled else "RESTRICT_VIEW_ON"
    )
    header.operator("smooth_segment.remove_step", text="", icon="X", emboss=False).index = row.index
    column = layout.column(align=True)
    column.active = row.enabled
    for name in names if row.is_open else names[:1]:
        if kind := step.options[name].names:
            owner = armatures.active_armature().pose if kind == "bones" else bpy.data
            column.prop_search(row, f"{step.name}_{name}", owner, kind)
        else:
            column.prop(row, f"{step.name}_{name}")
