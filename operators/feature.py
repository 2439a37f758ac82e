"""What a group of tools adds to Blender."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .options import Options


@dataclass(frozen=True)
class Feature:
    classes: tuple[type, ...] = ()  # property groups before what uses them
    settings: Options = field(default_factory=dict)  # join `Scene.smooth_segment`
    session: Options = field(default_factory=dict)  # join `WindowManager.smooth_segment`
    armature: Options = field(default_factory=dict)  # join `Object.smooth_segment`
    start: Callable[[], None] = lambda: None  # adds handlers and timers
    stop: Callable[[], None] = lambda: None
