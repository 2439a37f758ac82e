"""Make Game Set."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Context, Object, PropertyGroup

from ..algorithms.formats import engines
from ..algorithms.motion.errors import UserError
from ..scene import armatures, takes
from ..workflows import results
from ..workflows.files import safe_names
from ..workflows.game_sets import listing, making, playing, sources
from ..workflows.job import Job, Outcome
from ..workflows.retargeting import matching
from ..workflows.settings import OPTIONS, settings_from
from ..workflows.steps.move_travel import CARRIED
from .exporting import ENGINE
from .feature import Feature
from .files import FileTool
from .options import RELATIVE_PATH, Options, as_property, panel_settings, with_options
from .retargeting.bone_map import Targeted, stored_adjustments, stored_map
from .running import Tool, preview, session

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
        "cycles": IntProperty(
            name="Strides",
            description="How many strides each walk or run has",
            default=1,
            min=1,
            max=100,
            soft_max=8,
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
        self.offer(**{n: getattr(panel, STEPS_OWN[n]) for n in CARRIED})
        self.filepath = safe_names([self.character(context).name])[0] + "_set"
        self.check(context)

    def check(self, context: Context) -> bool:
        """A name without an ending gets the engine's."""
        is_bare = self.filepath[-1:] not in ("", "/", "\\")
        if is_bare := is_bare and not self.filepath.lower().endswith(listing.SUFFIXES):
            self.filepath += (
                engines.ENGINES[self.engine].suffix if self.engine in engines.ENGINES else ".fbx"
            )
        return is_bare

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        for name in ("engine", "fps", "cycles", "in_place"):
            layout.prop(self, name)
        layout.label(text="The root carries")
        for name in CARRIED:
            layout.prop(self, name)

    def character(self, context: Context) -> Object:
        active, in_panel = armatures.editable_armature(), panel_settings(context).retarget.target
        name = self.target or (in_panel.name if in_panel else active.name)
        named: Object | None = context.scene.objects.get(name)
        is_active = named and active in (named, named.find_armature())
        return active if is_active else matching.find_target(active, name)

    def work(self, context: Context) -> Job[Outcome]:
        _end_preview(context)  # or a clip might be taken for the take
        character = self.character(context)
        settings = settings_from({key: getattr(self, name) for name, key in STEPS_OWN.items()})
        if self.folder:
            found = sources.in_folder(Path(bpy.path.abspath(self.folder)), but=self.path())
        else:
            found = [sources.of_take(takes.finished_take(results.ready_armature()), settings)]
        bones = stored_map(character), stored_adjustments(character)
        job = making.make_game_set(
            character, found, making.Order(settings, round(self.fps, 4), *bones)
        )
        return listing.exported(job, character, self.path(), self.engine) if self.filepath else job

    def finished(self, context: Context, outcome: Any) -> None:
        state = session().game_set
        state.clips.clear()
        state.character = outcome.character
        for clip in outcome.clips:
            row, facts = state.clips.add(), clip.facts
            row.name, row.action, row.is_poor = clip.name, clip.action, bool(facts.faults)
            row.loops, row.speed = bool(facts.cycles), facts.speed


class GameClip(PropertyGroup):
    action: StringProperty()
    loops: BoolProperty()
    speed: FloatProperty()
    is_poor: BoolProperty()


class LastGameSet(PropertyGroup):
    character: StringProperty()
    clips: CollectionProperty(type=GameClip)
    played_before: StringProperty()


def previewed() -> int | None:
    """Which of the last set's clips its character plays in a preview."""
    state = session().game_set
    is_on = state.clips and bpy.context.scene.use_preview_range
    action = playing.action_of(state.character) if is_on else ""
    return next((at for at, clip in enumerate(state.clips) if clip.action == action), None)


def _end_preview(context: Context) -> None:
    if previewed() is not None:
        state = session().game_set
        playing.play(
            state.character, state.played_before * (state.played_before in bpy.data.actions)
        )
        preview(context, None)


class PreviewGameClip(Tool):
    """Play this clip on the character. Press again to go back to what the character played"""

    bl_idname = "smooth_segment.preview_game_clip"
    bl_label = "Preview Clip"
    bl_options = {"INTERNAL", "UNDO"}

    index: IntProperty(name="Clip", description="Its place in the set, from 0", min=0)

    @classmethod
    def check_ready(cls) -> None:
        if not session().game_set.clips:
            raise UserError("There are no clips yet: make a game set")

    def work(self, context: Context) -> Outcome:
        state = session().game_set
        if self.index >= len(state.clips):
            raise UserError(f"The set has no clip {self.index}: choose one from its list")
        clip, shown = state.clips[self.index], previewed()
        if self.index == shown:
            _end_preview(context)
        else:
            before = playing.action_of(state.character)
            preview(context, playing.play(state.character, clip.action))
            state.played_before = before if shown is None else state.played_before
        # The set's message stays, or the list under it would move away from the mouse.
        return Outcome(session().message, (session().warning,) * bool(session().warning))


FEATURE = Feature(
    classes=(GameClip, LastGameSet, MakeGameSet, PreviewGameClip),
    session={"game_set": PointerProperty(type=LastGameSet)},
    settings={f"game_set_{name}": option for name, option in _own_options().items()},
)
