"""Getting takes into the scene and out of it."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, StringProperty
from bpy.types import Context, Event, PropertyGroup

from ..workflows import captures, exporting
from ..workflows.job import Job, Outcome
from ..workflows.results import ready_armature
from .running import Result, Tool


class FilePath:
    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE"})


class FileTool(FilePath, Tool):
    """Opens the file browser, and then runs with the window alive."""

    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def invoke(self, context: Context, event: Event) -> Result:
        if self.filepath:
            return self.start(context)
        self.prepare(context)
        self._browsing = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Result:
        if not getattr(self, "_browsing", False):
            return super().execute(context)
        # The browser frees this operator when it returns, so a second one does the work.
        category, name = self.bl_idname.lower().replace("_ot_", ".").split(".")
        getattr(getattr(bpy.ops, category), name)("INVOKE_DEFAULT", True, **self.as_keywords())
        return {"CANCELLED"}


class ImportCapture(FileTool):
    """Import a BVH, FBX or glTF capture at its true speed"""

    bl_idname = "smooth_segment.import_capture"
    bl_label = "Import Capture"

    filter_glob: StringProperty(default="*.bvh;*.fbx;*.glb;*.gltf", options={"HIDDEN"})
    life_size: BoolProperty(
        name="Upright at Life Size",
        description="Stand a BVH figure up and scale it to metres. Export restores the file's units",
        default=True,
    )

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""

    def work(self, context: Context) -> Job[Outcome]:
        return captures.import_capture(self.path(), self.life_size)


class LoadDemo(Tool):
    """Add a figure with a shaky take to try the tools on"""

    bl_idname = "smooth_segment.load_demo"
    bl_label = "Load Demo"

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""

    def work(self, context: Context) -> Outcome:
        return captures.load_demo()


class ExportedClip(PropertyGroup):
    """Has only the name that every property group has."""


class Export(FileTool):
    """Write what plays to a file"""

    bl_idname = "smooth_segment.export"
    bl_label = "Export"
    bl_options = {"REGISTER"}

    fps: FloatProperty(name="Frame Rate", min=0, options={"SKIP_SAVE"})
    clips: CollectionProperty(type=ExportedClip, options={"HIDDEN", "SKIP_SAVE"})

    def work(self, context: Context) -> Job[Outcome]:
        names = [clip.name for clip in self.clips]
        return exporting.export(ready_armature(), self.path(), self.fps or None, names)


CLASSES = (ImportCapture, LoadDemo, ExportedClip, Export)
