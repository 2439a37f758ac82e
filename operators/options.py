"""The workflows' options as properties, which the panel and the operators share."""

from collections.abc import Mapping
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from bpy.types import Context

from ..scene.armatures import active_armature, selected_bones
from ..workflows import settings
from ..workflows.settings import OPTIONS, PARTS, JobSettings, Option

Options = dict[str, Any]
RELATIVE_PATH: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

SLIDERS: dict[str, dict[str, Any]] = {
    **{name: {"soft_max": 4.0} for name in ("strength", *PARTS)},
    "behaviours": {"soft_max": 20},
    "shortest": {"soft_max": 10.0, "subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE"},
    "tolerance": {"soft_max": 0.05, "step": 0.1, "precision": 4, "subtype": "DISTANCE"},
}


def _property(name: str, option: Option, **more: Any) -> Any:
    more |= {"name": option.label, "description": option.description, "default": option.default}
    more |= {"options": set(), **SLIDERS.get(name, {})}
    if option.choices:
        items = [(choice, choice.title(), text) for choice, text in option.choices.items()]
        return EnumProperty(items=items, **more)
    if isinstance(option.default, bool):
        return BoolProperty(**more)
    number: Any = IntProperty if isinstance(option.default, int) else FloatProperty
    return number(min=option.least, max=option.most, **more)


def _properties(options: Mapping[str, Option]) -> Options:
    return {name: _property(name, option) for name, option in options.items()}


def smooth_options() -> Options:
    return _properties(settings.SMOOTH_OPTIONS | settings.SCOPE_OPTIONS)


def segment_options(**shared: Any) -> Options:
    """The sliders get the further arguments `shared`."""
    return {
        name: _property(name, option, **({} if option.choices else shared))
        for name, option in settings.SEGMENT_OPTIONS.items()
    }


def lock_options() -> Options:
    return _properties(settings.LOCK_OPTIONS)


def reduce_options() -> Options:
    return _properties(settings.REDUCE_OPTIONS)


def clip_options() -> Options:
    return _properties(settings.CLIP_OPTIONS)


def panel_settings(context: Context) -> Any:
    return getattr(context.scene, "smooth_segment")  # noqa: B009


def panel_values(context: Context, options: Options) -> dict[str, Any]:
    return {name: getattr(panel_settings(context), name) for name in options}


def job_settings(values: Any, *steps: str) -> JobSettings:
    """`values` is an operator or the panel's settings."""
    named = {name: getattr(values, name) for name in OPTIONS if hasattr(values, name)}
    selected = selected_bones(active_armature()) if named.get("selected_only") else frozenset()
    return settings.settings_from(named, steps, selected)


def with_options(*groups: Options) -> Any:
    """A class decorator that declares the properties, as annotations would."""

    def declare(cls: type) -> type:
        merged = {name: option for group in groups for name, option in group.items()}
        cls.__annotations__ = {**cls.__annotations__, **merged}
        return cls

    return declare
