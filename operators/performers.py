"""Tools that know of the other selected armatures."""

from bpy.props import BoolProperty
from bpy.types import Context, Event, Object

from ..scene import armatures
from ..workflows import results
from ..workflows.company import gathering
from ..workflows.performance import casts
from .options import Options, panel_settings
from .running import Result, Tool

TEXTS: Options = {
    "name": "All Selected",
    "description": "Work on all selected armatures as one performance: on one floor and one "
    "clock, with one set of cuts",
}
SELECTED: Options = {"selected": BoolProperty(**TEXTS, options={"SKIP_SAVE"})}


class CastTool(Tool):
    """One that declares `SELECTED` can take them along. Any other says that it has not."""

    def invoke(self, context: Context, event: Event) -> Result:
        if hasattr(self.properties, "selected"):
            self.offer(selected=panel_settings(context).selected)
        return super().invoke(context, event)

    def partners(self) -> list[Object]:
        if not getattr(self.properties, "selected", False):
            return []
        gathering.enlist_selected(armatures.active_armature())
        return results.ready_partners()

    def bystanders(self) -> list[Object]:
        return [] if getattr(self.properties, "selected", False) else casts.others_selected()

    def left_out(self) -> tuple[str, ...]:
        if not (others := self.bystanders()):
            return ()
        can = hasattr(self.properties, "selected")
        way = "turn on All Selected" if can else f"{self.bl_label} works on one performer at a time"
        return (f"Selected, but left out: {casts.listed(each.name for each in others)}; {way}.",)
