"""Our tools in Blender's menus, which is also where F3 looks for them."""

from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Context, Menu, Operator

from ..operators import (
    clips,
    contacts,
    exporting,
    findings,
    handles,
    importing,
    inspection,
    layers,
    main_job,
    roles,
    segments,
    sequences,
)
from ..operators.features import NAMED, PLAIN_TOOLS

GROUPS: dict[str, Iterable[type]] = {
    "Take": (*importing.CLASSES, *exporting.CLASSES, *inspection.CLASSES, *roles.CLASSES),
    "Segments": segments.CLASSES,
    "Feet": contacts.CLASSES,
    "Layers": layers.CLASSES,
    "Handles": handles.CLASSES,
    "Clips and Loops": clips.CLASSES,
    "Sequence": sequences.CLASSES,
    **{name: feature.classes for name, feature in NAMED.items()},
}


def _list_tools(layout: Any, classes: Iterable[type]) -> None:
    layout.operator_context = "INVOKE_DEFAULT"
    for cls in classes:
        if issubclass(cls, Operator) and "INTERNAL" not in getattr(cls, "bl_options", ()):
            layout.operator(cls.bl_idname)


def _submenu(label: str, classes: Iterable[type]) -> Any:
    name = f"SMOOTH_SEGMENT_MT_{label.lower().replace(' ', '_')}"

    def draw(self: Menu, context: Context) -> None:
        _list_tools(self.layout, classes)

    return type(name, (Menu,), {"bl_idname": name, "bl_label": label, "draw": draw})


SUBMENUS = tuple(_submenu(label, classes) for label, classes in GROUPS.items())


class ToolsMenu(Menu):
    bl_idname = "SMOOTH_SEGMENT_MT_tools"
    bl_label = "Smooth & Segment"

    def draw(self, context: Context) -> None:
        _list_tools(self.layout, (*main_job.CLASSES, findings.Diagnose, *PLAIN_TOOLS))
        self.layout.separator()
        for submenu in SUBMENUS:
            self.layout.menu(submenu.bl_idname)


def _tools(menu: Menu, context: Context) -> None:
    menu.layout.separator()
    menu.layout.menu(ToolsMenu.bl_idname)


def _import(menu: Menu, context: Context) -> None:
    menu.layout.operator(
        importing.ImportCapture.bl_idname, text="Capture (.bvh/.fbx/.glb/.c3d/.npz/.vrma)"
    )
    menu.layout.operator("smooth_segment.import_face", text="Live Link Face (.csv)")


def _export(menu: Menu, context: Context) -> None:
    menu.layout.operator(exporting.Export.bl_idname, text="Take or Clips (.bvh/.fbx/.glb/.vrma)")


CLASSES = (*SUBMENUS, ToolsMenu)
ENTRIES: tuple[tuple[Any, Any], ...] = (
    (bpy.types.VIEW3D_MT_object, _tools),
    (bpy.types.VIEW3D_MT_pose, _tools),
    (bpy.types.GRAPH_MT_key, _tools),
    (bpy.types.NLA_MT_strips, _tools),
    (bpy.types.TOPBAR_MT_file_import, _import),
    (bpy.types.TOPBAR_MT_file_export, _export),
)
