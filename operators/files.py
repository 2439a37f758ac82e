"""What the tools that ask for a file share."""

import os
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from ..scene import caches
from .running import Result, Tool

_folders: dict[str, str] = caches.table(caches.Until.LOAD)  # where each tool's browser was last


class FilePath:
    filepath: StringProperty(name="File", subtype="FILE_PATH", options={"SKIP_SAVE"})


class FileTool(FilePath, Tool):
    """Opens the file browser, and then runs with the window alive."""

    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def arguments(self) -> dict[str, Any]:
        """What was chosen in the browser."""
        return self.as_keywords()

    def invoke(self, context: Context, event: Event) -> Result:
        if self.filepath:
            return self.start(context)
        self.prepare(context)
        self.filepath = os.path.join(_folders.get(self.bl_idname, ""), self.filepath)  # noqa: PTH118
        self._browsing = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Result:
        if not getattr(self, "_browsing", False):
            return super().execute(context)
        _folders[self.bl_idname] = str(self.path().parent)
        # The browser frees this operator when it returns, so a second one does the work.
        category, name = self.bl_idname.lower().replace("_ot_", ".").split(".")
        try:
            getattr(getattr(bpy.ops, category), name)("INVOKE_DEFAULT", True, **self.arguments())
        except RuntimeError as refusal:  # which would otherwise show as a traceback
            self.report({"ERROR"}, str(refusal).strip().removeprefix("Error: "))
        return {"CANCELLED"}
