"""Fixing the take by hand: layers and handles."""

from typing import Any

from bpy.types import Context, Panel

from ..operators.handles import LABELS, are_live
from ..scene import armatures, layers, records
from .common import SubPanel

ROWS = (
    ("HEAD", "HIPS"),
    *((f"LEFT_{part}", f"RIGHT_{part}") for part in ("HAND", "ELBOW", "KNEE", "FOOT")),
)


class LayersPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_layers"
    bl_label = "Layers"
    bl_options = set()

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        row = layout.row(align=True)
        row.operator("smooth_segment.add_layer", icon="ADD")
        row.operator("smooth_segment.zero_key")
        for layer in reversed(layers.listed(armatures.active_armature())):
            _draw_layer(layout.box().column(align=True), layer)
        column = layout.column(align=True)
        column.operator("smooth_segment.offset_take")
        column.operator("smooth_segment.merge_layers")


def _draw_layer(layout: Any, layer: "layers.Layer") -> None:
    row = layout.row(align=True)

    def button(name: str, icon: str) -> Any:
        made = row.operator(f"smooth_segment.{name}_layer", text="", icon=icon, emboss=False)
        made.name = layer.name
        return made

    button("choose", "RADIOBUT_OFF" if layer.track else "RADIOBUT_ON")
    row.label(text=layer.name, translate=False)
    button("solo", "SOLO_OFF")
    button("edit", "HIDE_ON" if layer.is_muted else "HIDE_OFF").mute = not layer.is_muted
    button("remove", "X")
    row = layout.row()
    row.active = not layer.is_muted
    if not layer.track:
        row.prop(layer.armature.animation_data, "action_influence", text="Weight", slider=True)
    elif layer.track.strips[0].use_animated_influence:
        row.prop(layer.track.strips[0], "influence", text="Weight", slider=True)


class HandlesPanel(SubPanel, Panel):
    bl_idname = "SMOOTH_SEGMENT_PT_handles"
    bl_label = "Handles"
    bl_options = set()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return are_live() or super().poll(context)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        column = layout.column(align=True)
        for parts in ROWS:
            row = column.row(align=True)
            for part in parts:
                row.operator("smooth_segment.add_handle", text=LABELS[part]).part = part
        if not are_live():
            return
        if grip := context.object and records.GRIP.get(context.object):
            is_pinned = grip.pinned_at is not None
            text, icon = ("Follow the Capture", "PINNED") if is_pinned else ("Pin", "UNPINNED")
            layout.operator(
                "smooth_segment.pin_handle", text=text, icon=icon
            ).pinned = not is_pinned
        row = layout.row(align=True)
        row.operator("smooth_segment.apply_handles", text="Apply", icon="CHECKMARK")
        row.operator("smooth_segment.cancel_handles", text="Cancel", icon="X")


CLASSES = (LayersPanel, HandlesPanel)
