"""Getting takes into the scene."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, FileHandler, OperatorFileListElement

from ..algorithms.formats.arrays.layouts import LAYOUTS
from ..algorithms.formats.settings import Reading
from ..algorithms.motion.errors import UserError
from ..algorithms.motion.limits import RATES
from ..workflows import captures, readers
from ..workflows.job import Job, Outcome
from .files import FileTool
from .running import Result, Tool

OFFERED = (*readers.SUFFIXES, readers.AVATAR, *readers.PICKLES)
HIDDEN: set[Any] = {"HIDDEN", "SKIP_SAVE"}


class ImportCapture(FileTool):
    """Import skeletons, markers, SMPL parameters or joint positions as an animated armature"""

    bl_idname = "smooth_segment.import_capture"
    bl_label = "Import Capture"

    filter_glob: StringProperty(default=";".join(f"*{end}" for end in OFFERED), options={"HIDDEN"})
    directory: StringProperty(subtype="DIR_PATH", options=HIDDEN)
    files: CollectionProperty(type=OperatorFileListElement, options=HIDDEN)
    life_size: BoolProperty(
        name="Upright at Life Size",
        description="Stand the figure up and scale it to metres. Export restores the file's units",
        default=True,
    )
    fps: FloatProperty(
        name="Frame Rate",
        description="Frames a second of an .npy or .npz file that does not say; 0 is the usual",
        min=0,
        max=RATES[1],
        soft_max=240,
        options={"SKIP_SAVE"},
    )
    joint_layout: EnumProperty(
        name="Layout",
        description="The order of the joints in an .npy or .npz file",
        items=[
            ("AUTO", "Automatic", "The order in which the joints form a body"),
            *((key, each.label, f"{each.counts[0]} joints") for key, each in LAYOUTS.items()),
        ],
        options={"SKIP_SAVE"},
    )

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""

    def paths(self) -> list[Path]:
        folder = Path(bpy.path.abspath(self.directory))
        return [folder / each.name for each in self.files if each.name] or [self.path()]

    def arguments(self) -> dict[str, Any]:
        return self.as_keywords() | {"files": [{"name": each.name} for each in self.files]}

    def start(self, context: Context) -> Result:
        """Asks first for what a file does not say."""
        found = [] if bpy.app.background else [*map(readers.open_questions, self.paths())]
        rate = None if self.fps else next((rate for rate, _ in found if rate), None)
        is_open = self.joint_layout == "AUTO" and any(is_open for _, is_open in found)
        if not (rate or is_open):
            return super().start(context)
        self.fps, self._browsing = rate or self.fps, True
        self._question = (
            "Choose the joints' layout" if is_open else "The file does not say its rate"
        )
        return context.window_manager.invoke_props_dialog(self, confirm_text="Import")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        if question := getattr(self, "_question", ""):
            layout.label(text=question, icon="QUESTION")
        else:
            layout.prop(self, "life_size")
        if any(path.suffix.lower() in readers.ARRAYS for path in self.paths()):
            layout.prop(self, "fps")
            layout.prop(self, "joint_layout")

    def work(self, context: Context) -> Job[Outcome]:
        if 0 < self.fps < RATES[0]:
            raise UserError(f"A capture cannot have {self.fps:g} fps: choose {RATES[0]} or more")
        reading = Reading(self.life_size, round(self.fps, 4), self.joint_layout)
        return captures.import_captures(self.paths(), reading)


class DropCapture(FileHandler):
    bl_idname = "SMOOTH_SEGMENT_FH_capture"
    bl_label = "Capture"
    bl_import_operator = ImportCapture.bl_idname
    bl_file_extensions = ";".join(OFFERED)

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area) and context.area.type in {"VIEW_3D", "OUTLINER"}


class LoadDemo(Tool):
    """Add a figure with a shaky take to try the tools on"""

    bl_idname = "smooth_segment.load_demo"
    bl_label = "Load Demo"

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""

    def work(self, context: Context) -> Outcome:
        return captures.load_demo()


CLASSES = (ImportCapture, DropCapture, LoadDemo)
