"""The animator's day: which panels belong to which part of it. One part is shown at a time."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Context

from ..operators.running import session
from .main import MainPanel

PREFIX = "SMOOTH_SEGMENT_PT_"
TABS = {
    "CLEAN": "findings stack smooth restore feet faces solving roles",
    "FIX": "retarget layers handles limbs edit fit physics",
    "CUT": "segment clips sequence library",
    "CREATE": "blend verbs locomotion crowd",
    "DELIVER": "finish game_set",
}


def arranged(classes: Sequence[Any]) -> tuple[Any, ...]:
    """In the order in which to register them. Each panel under the main one needs a tab."""
    places = {PREFIX + name: tab for tab, names in TABS.items() for name in names.split()}
    parents = {cls: getattr(cls, "bl_parent_id", "") for cls in classes}
    tabbed = [cls for cls in classes if parents[cls] == MainPanel.bl_idname]
    tabbed.sort(key=lambda cls: list(places).index(cls.bl_idname))
    return (
        *(cls for cls in classes if not parents[cls]),
        *(_on_tab(cls, places[cls.bl_idname]) for cls in tabbed),
        *(cls for cls in classes if parents[cls] and cls not in tabbed),
    )


def _on_tab(panel: Any, tab: str) -> type:
    def poll(cls: type, context: Context) -> bool:
        return session().tab == tab and panel.poll(context)

    return type(panel.__name__, (panel,), {"poll": classmethod(poll)})
