"""One thin operator for each user action, and the settings that the panel shows."""

import bpy

from . import (
    clips,
    contacts,
    exporting,
    findings,
    handles,
    importing,
    inspection,
    layers,
    main_job,
    presets,
    roles,
    segments,
    sequences,
    stack,
    state,
    watcher,
)
from .features import FEATURES, PLAIN_TOOLS

CLASSES = (
    tuple(
        cls
        for module in (
            main_job,
            findings,
            layers,
            handles,
            stack,
            inspection,
            roles,
            segments,
            contacts,
            clips,
            sequences,
            importing,
            exporting,
            presets,
        )
        for cls in module.CLASSES
    )
    + tuple(cls for feature in FEATURES for cls in feature.classes)
    + PLAIN_TOOLS
)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    state.register()
    watcher.register()
    for feature in FEATURES:
        feature.start()


def unregister() -> None:
    for feature in FEATURES:
        feature.stop()
    watcher.unregister()
    state.unregister()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
