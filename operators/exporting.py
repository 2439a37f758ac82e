"""Getting takes out of the scene."""

import os
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ..algorithms.formats import engines
from ..algorithms.motion.errors import UserError
from ..workflows import exporting, results
from ..workflows.files import safe_names
from ..workflows.job import Job, Outcome
from ..workflows.options import Option
from ..workflows.performance import casts
from .files import FileTool
from .options import as_property
from .performers import TEXTS, CastTool
from .sequences import ARGUMENT, ClipName

ENGINE = Option(
    "Engine",
    "Write the file as this game engine wants it",
    "NONE",
    choices={
        "NONE": ("None", "The rig as it is in Blender"),
        "UNREAL": ("Unreal", "Deforming bones under one root, in centimetres with Z up"),
        "UNITY": ("Unity", "Deforming bones under one root, in metres with Y up"),
        "GODOT": ("Godot", "Deforming bones under one root, and loops marked by their names"),
    },
)


class ClipChoice(PropertyGroup):
    is_chosen: BoolProperty(name="Export", description="Write this action")


class Export(CastTool, FileTool):
    """Write what plays, or chosen clips, to a BVH, FBX, glTF or VRMA file"""

    bl_idname = "smooth_segment.export"
    bl_label = "Export"
    bl_options = {"REGISTER"}

    fps: FloatProperty(
        name="Frame Rate",
        description="Frames a second in the file; 0 keeps the take's rate",
        min=0,
        soft_max=240,
        options={"SKIP_SAVE"},
    )
    clips: CollectionProperty(type=ClipName, options=ARGUMENT)
    force: BoolProperty(
        name="Replace Edited Files",
        description="Where clips or performers get a file each, replace any files of those names",
        options={"SKIP_SAVE"},
    )
    engine: as_property(ENGINE, options={"SKIP_SAVE"})
    deforming_only: BoolProperty(
        name="Deforming Bones Only",
        description="Leave out a rig's controls and mechanism, as every engine's preset does",
        options={"SKIP_SAVE"},
    )
    selected: BoolProperty(
        name=TEXTS["name"],
        description="Write all selected armatures, on one clock",
        options={"SKIP_SAVE"},
    )

    # For the file browser alone. Elsewhere the name's ending and `clips` decide.
    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.vrma", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    suffix: EnumProperty(
        name="Format",
        items=[
            (".fbx", "FBX", "With meshes, and all clips in one file"),
            (".glb", "glTF", "With meshes, and all clips in one file"),
            (".bvh", "BVH", "The skeleton alone, in one file for each clip"),
            (".vrma", "VRMA", "For any VRM avatar, in one file for each clip"),
        ],
        options={"HIDDEN"},
    )
    use_choices: BoolProperty(
        name="Chosen Clips", description="Write clips in place of what plays", options=ARGUMENT
    )
    choices: CollectionProperty(type=ClipChoice, options=ARGUMENT)
    # The browser opens with the engine of its last use, which a script must not inherit.
    last_engine: StringProperty(default="NONE", options={"HIDDEN"})

    def prepare(self, context: Context) -> None:
        armature = results.ready_armature()
        for name, is_chosen in exporting.offered_clips(armature).items():
            choice = self.choices.add()
            choice.name, choice.is_chosen = name, is_chosen
        if self.properties.is_property_set("engine") and self.engine in engines.ENGINES:
            self.suffix = engines.ENGINES[self.engine].suffix
        elif self.suffix in exporting.WITH_MESHES:
            self.offer(engine=self.last_engine)
        self._shown_engine = self.engine
        self.filepath = safe_names([armature.name])[0] + " clean" + self.suffix
        self._shown_suffix = self.suffix

    def check(self, context: Context) -> bool:
        """Keeps the engine, the format and the name's ending in accord, whichever was changed."""
        stem, ending = os.path.splitext(self.filepath)  # noqa: PTH122 (a Path drops "//")
        if ending.lower() not in exporting.SUFFIXES:
            stem, ending = self.filepath, ""
        elif self.suffix == getattr(self, "_shown_suffix", ending.lower()):
            self.suffix = ending.lower()
        if (
            self.engine != getattr(self, "_shown_engine", self.engine)
            and self.engine in engines.ENGINES
        ):
            self.suffix = engines.ENGINES[self.engine].suffix
        elif self.suffix not in exporting.WITH_MESHES:
            self.engine = "NONE"
        self._shown_suffix, self._shown_engine = self.suffix, self.engine
        if is_renamed := ending.lower() != self.suffix and stem[-1:] not in ("", "/", "\\"):
            self.filepath = stem + self.suffix
        return is_renamed

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "engine")
        layout.row().prop(self, "suffix", expand=True)
        layout.prop(self, "fps", text="Frame Rate" if self.fps else "Frame Rate (the take's)")
        if self.engine == "NONE" and self.suffix != ".vrma":
            layout.prop(self, "deforming_only")
        if has_partners := bool(casts.others_selected()):
            layout.prop(self, "selected")
        layout.prop(self, "use_choices")
        is_cast, is_single = (
            has_partners and self.selected,
            self.suffix not in exporting.WITH_MESHES,
        )
        if (is_single and self.use_choices) or (is_cast and (is_single or self.engine == "UNREAL")):
            layout.prop(self, "force")
        if self.use_choices:
            column = layout.box().column(align=True)
            for choice in self.choices:
                column.prop(choice, "is_chosen", text=choice.name, translate=False)

    def arguments(self) -> dict[str, Any]:
        chosen = [choice for choice in self.choices if choice.is_chosen and self.use_choices]
        clips = [{"name": clip.name} for clip in chosen or self.clips]
        return self.as_keywords(ignore=("choices",)) | {"clips": clips, "last_engine": self.engine}

    def work(self, context: Context) -> Job[Outcome]:
        if self.use_choices and not self.clips:
            raise UserError("No clip is chosen: tick some, or untick Chosen Clips")
        names = [clip.name for clip in self.clips]
        cast, options = (
            [results.ready_armature(), *self.partners()],
            (self.force, self.engine, self.deforming_only),
        )
        return exporting.export(cast, self.path(), self.fps or None, names, *options)


CLASSES = (ClipChoice, Export)
