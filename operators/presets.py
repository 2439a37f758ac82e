"""Saving the panel's settings under a name, and getting them back."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from ..workflows import presets
from ..workflows.job import Outcome
from ..workflows.settings import OPTIONS, PANEL_DEFAULTS
from .options import as_stored, panel_settings
from .running import Dialog, Result, Tool


def _saved(panel: Any) -> list[str]:
    """A preset for the batch may hold more."""
    return [name for name, each in OPTIONS.items() if hasattr(panel, name) and not each.of_one_take]


def folder() -> Path:
    return Path(bpy.utils.user_resource("SCRIPTS", path="presets/smooth_and_segment"))


class Named:
    name: StringProperty(name="Name", description="The preset's name", options={"SKIP_SAVE"})

    @classmethod
    def check_ready(cls) -> None:
        """Needs nothing in the scene."""


class SavePreset(Named, Dialog):
    """Save the panel's settings under a name. A preset of that name is replaced"""

    bl_idname = "smooth_segment.save_preset"
    bl_label = "Save Preset"
    bl_options = {"INTERNAL"}

    def work(self, context: Context) -> Outcome:
        path, panel = presets.preset_path(folder(), self.name), panel_settings(context)
        presets.write_preset(path, {name: getattr(panel, name) for name in _saved(panel)})
        return Outcome(f'Saved the preset "{path.stem}"')


class LoadPreset(Named, Tool):
    """Take the panel's settings from this preset"""

    bl_idname = "smooth_segment.load_preset"
    bl_label = "Load Preset"
    bl_options = {"INTERNAL", "UNDO"}

    def work(self, context: Context) -> Outcome:
        stored = presets.read_preset(presets.preset_path(folder(), self.name)) if self.name else {}
        panel = panel_settings(context)
        for name, value in (
            {name: PANEL_DEFAULTS[name] for name in _saved(panel)} | stored
        ).items():
            # Setting a slider cuts the take again, even to the value that it has.
            if hasattr(panel, name) and getattr(panel, name) != as_stored(value):
                setattr(panel, name, value)
        return Outcome(f'Loaded the preset "{self.name}"' if self.name else "Loaded the defaults")


class RemovePreset(Named, Tool):
    """Delete this preset"""

    bl_idname = "smooth_segment.remove_preset"
    bl_label = "Remove Preset"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        return context.window_manager.invoke_confirm(self, event)

    def work(self, context: Context) -> Outcome:
        presets.remove_preset(folder(), self.name)
        return Outcome(f'Removed the preset "{self.name}"')


CLASSES = (SavePreset, LoadPreset, RemovePreset)
