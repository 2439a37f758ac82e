"""One thin operator for each user action, and the settings that the panel shows."""

import bpy

from . import clips, feet, files, inspection, main_job, presets, segments, sequences, state, watcher

CLASSES = tuple(
    cls
    for module in (main_job, inspection, segments, feet, clips, sequences, files, presets)
    for cls in module.CLASSES
)


def register() -> None:
    state.register()
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    watcher.register()


def unregister() -> None:
    watcher.unregister()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
    state.unregister()
