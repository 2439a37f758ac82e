"""Make Game Set."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, FloatProperty, StringProperty
from bpy.types import Context, Object

from ..algorithms.formats.engines import ENGINES
from ..scene import armatures, takes
from ..workflows.files import safe_names
from ..workflows.game_sets import listing, making, sources
from ..workflows.job import Job, Outcome
from ..workflows.results import ready_armature
from ..workflows.retargeting import retarget
from ..workflows.settings import OPTIONS, settings_from
from ..workflows.steps.move_travel import CARRIED
from .exporting import ENGINE
from .feature import Feature
from .files import FileTool
from .options import RELATIVE_PATH, Options, as_property, panel_settings, with_options
from .retargeting.bone_map import Targeted, stored_adjustments, stored_map

# The operator's arguments that are settings of steps, with their names in presets.
STEPS_OWN = {
    "cycles": "loop_cycles",
    "in_place": "loop_in_place",
    **{name: f"travel_{name}" for name in CARRIED},
}


def _own_options() -> Options:
    return {
        "folder": StringProperty(
            name="Folder",
            description="The captures to make the set from. Left empty, it is the current take",
            subtype="DIR_PATH",
            options=RELATIVE_PATH,
        ),
        "engine": as_property(ENGINE),
        "fps": FloatProperty(
            name="Frame Rate",
            description="Frames a second of the clips. A loop lasts a whole number of them",
            default=30,
            soft_min=15,
            soft_max=120,
            options=set(),
        ),
        "in_place": as_property(OPTIONS["loop_in_place"], name="Loops in Place"),
    }


@with_options({name: as_property(OPTIONS[key]) for name, key in STEPS_OWN.items()}, _own_options())
class MakeGameSet(Targeted, FileTool):
    """Turn the take, or a folder of takes, into loops and one-shots for a game, and export them"""

    bl_idname = "smooth_segment.make_game_set"
    bl_label = "Make Game Set"
    bl_options = {"UNDO"}  # the redo panel would do it all again at each click

    filter_glob: StringProperty(default="*.fbx;*.glb", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})

    @classmethod
    def check_ready(cls) -> None:
        """With a folder, the character needs no take."""
        armatures.editable_armature()

    def prepare(self, context: Context) -> None:
        panel = panel_settings(context)
        self.offer(**{name: getattr(panel, f"game_set_{name}") for name in _own_options()})
        self.offer(**{n: getattr(panel, key) for n, key in STEPS_OWN.items() if n != "in_place"})
        self.filepath = safe_names([self.character(context).name])[0] + "_set"
        self.check(context)

    def check(self, context: Context) -> bool:
        """A name without an ending gets the engine's."""
        is_bare = self.filepath[-1:] not in ("", "/", "\\")
        if is_bare := is_bare and not self.filepath.lower().endswith(listing.SUFFIXES):
            self.filepath += ENGINES[self.engine].suffix if self.engine in ENGINES else ".fbx"
        return is_bare

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        for name in ("engine", "fps", *STEPS_OWN):
            layout.prop(self, name)

    def character(self, context: Context) -> Object:
        active, in_panel = armatures.editable_armature(), panel_settings(context).retarget.target
        name = self.target or (in_panel.name if in_panel else active.name)
        named: Object | None = context.scene.objects.get(name)
        is_active = named and active in (named, named.find_armature())
        return active if is_active else retarget.find_target(active, name)

    def work(self, context: Context) -> Job[Outcome]:
        character = self.character(context)
        settings = settings_from({key: getattr(self, name) for name, key in STEPS_OWN.items()})
        if self.folder:
            found = sources.in_folder(Path(bpy.path.abspath(self.folder)), but=self.path())
        else:
            found = [sources.of_take(takes.finished_take(ready_armature()), settings)]
        bones = stored_map(character), stored_adjustments(character)
        job = making.make_game_set(
            character, found, making.Order(settings, round(self.fps, 4), *bones)
        )
        return listing.exported(job, character, self.path(), self.engine) if self.filepath else job


FEATURE = Feature(
    classes=(MakeGameSet,),
    settings={f"game_set_{name}": option for name, option in _own_options().items()},
)
