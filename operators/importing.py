"""Getting takes into the scene."""

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context

from ..algorithms.formats.capture import Reading
from ..workflows import captures, readers
from ..workflows.job import Job, Outcome
from .files import FileTool
from .running import Tool


class ImportCapture(FileTool):
    """Import a BVH, FBX or glTF capture at its true speed"""

    bl_idname = "smooth_segment.import_capture"
    bl_label = "Import Capture"

    filter_glob: StringProperty(
        default=";".join(f"*{each}" for each in readers.SUFFIXES), options={"HIDDEN"}
    )
    life_size: BoolProperty(
        name="Upright at Life Size",
        description="Stand the figure up and scale it to metres. Export restores the file's units",
        default=True,
    )

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""

    def work(self, context: Context) -> Job[Outcome]:
        return captures.import_capture(self.path(), Reading(self.life_size))


class LoadDemo(Tool):
    """Add a figure with a shaky take to try the tools on"""

    bl_idname = "smooth_segment.load_demo"
    bl_label = "Load Demo"

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""

    def work(self, context: Context) -> Outcome:
        return captures.load_demo()


CLASSES = (ImportCapture, LoadDemo)
