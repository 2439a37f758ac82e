"""Importing a face."""

from dataclasses import fields

from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, FileHandler

from ..workflows.company import importing
from ..workflows.job import Job, Outcome
from .feature import Feature
from .files import FileTool


class ImportFace(FileTool):
    """Import a CSV from Live Link Face onto the shape keys that have ARKit's names"""

    bl_idname = "smooth_segment.import_face"
    bl_label = "Import Face"

    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})
    timecode: StringProperty(
        name="Take's Timecode",
        description="The timecode of the body's first frame, such as 14:05:09:12. "
        "Without one, the face starts there",
        options={"SKIP_SAVE"},
    )
    offset: FloatProperty(name="Offset", description="Frames by which the face comes later")
    neutral_frame: IntProperty(
        name="Neutral Frame",
        description="The frame of the recording, from 1, in which the face is at rest; 0 is none",
        min=0,
        options={"SKIP_SAVE"},
    )
    fps: FloatProperty(
        name="Timecode Rate",
        description="Frames in a second of the timecode; 0 finds out",
        min=0,
        max=1000,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def check_ready(cls) -> None:
        importing.faces_of_active()

    def work(self, context: Context) -> Job[Outcome]:
        chosen = {each.name: getattr(self, each.name) for each in fields(importing.Settings)}
        return importing.import_face(self.path(), importing.Settings(**chosen))


class DropFace(FileHandler):
    bl_idname = "SMOOTH_SEGMENT_FH_face"
    bl_label = "Live Link Face"
    bl_import_operator = ImportFace.bl_idname
    bl_file_extensions = ".csv"

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area) and context.area.type == "VIEW_3D"


FEATURE = Feature(classes=(ImportFace, DropFace))
