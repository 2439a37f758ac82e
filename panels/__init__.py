"""What is drawn: the sidebar, the band over the timeline, and trails and roles in the viewport."""

from typing import Any

import bpy

from . import (
    band,
    clips,
    constraints,
    crowd,
    editing,
    faces,
    findings,
    fixing,
    ghost,
    library,
    lists,
    locomotion,
    main,
    menus,
    physics,
    presets,
    retargeting,
    roles,
    solving,
    stack,
    stages,
    tabs,
    trails,
)

_ALL = (
    *lists.CLASSES,
    presets.PresetsPanel,
    main.MainPanel,
    *findings.CLASSES,
    stack.StackPanel,
    *stages.CLASSES,
    *fixing.CLASSES,
    *clips.CLASSES,
    *editing.CLASSES,
    *faces.CLASSES,
    *constraints.CLASSES,
    physics.PhysicsPanel,
    *retargeting.CLASSES,
    *solving.CLASSES,
    *library.CLASSES,
    *locomotion.CLASSES,
    *crowd.CLASSES,
    clips.FinishPanel,
    roles.RolesPanel,
    main.GraphEditorPanel,
    main.NlaPanel,
    *menus.CLASSES,
)
CLASSES = tabs.arranged(_ALL)
OVERLAYS: tuple[tuple[Any, Any, str], ...] = (
    (bpy.types.SpaceDopeSheetEditor, band.draw, "POST_PIXEL"),
    (bpy.types.SpaceView3D, trails.draw, "POST_VIEW"),
    (bpy.types.SpaceView3D, ghost.draw, "POST_VIEW"),
    (bpy.types.SpaceView3D, physics.draw, "POST_VIEW"),
    (bpy.types.SpaceView3D, roles.draw, "POST_PIXEL"),
)

_handles: list[Any] = []


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    for space, draw, moment in OVERLAYS:
        _handles.append((space, space.draw_handler_add(draw, (), "WINDOW", moment)))
    for menu, draw in menus.ENTRIES:
        menu.append(draw)


def unregister() -> None:
    for menu, draw in menus.ENTRIES:
        menu.remove(draw)
    while _handles:
        space, handle = _handles.pop()
        space.draw_handler_remove(handle, "WINDOW")
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
