"""The workflows' options as properties, which the panel and the operators share."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context

from ..algorithms.numerics.deferred import np
from ..scene import armatures
from ..workflows.options import Option
from ..workflows.settings import OPTIONS, JobSettings, settings_from

Options = dict[str, Any]
RELATIVE_PATH: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def as_property(option: Option, **more: Any) -> Any:
    """Unless `more` says otherwise, it cannot be keyed."""
    texts = {"name": option.label, "description": option.description, "default": option.default}
    more = {**texts, "options": {"SKIP_SAVE"} if option.once else set(), **option.look, **more}
    if option.choices:
        return EnumProperty(items=[(key, *text) for key, text in option.choices.items()], **more)
    if isinstance(option.default, bool):
        return BoolProperty(**more)
    if isinstance(option.default, str):
        return StringProperty(**more)
    if isinstance(option.default, tuple):
        return FloatVectorProperty(subtype="TRANSLATION", **more)
    limits = {"min": option.least, "max": option.most}
    number: Any = IntProperty if isinstance(option.default, int) else FloatProperty
    return number(**{end: at for end, at in limits.items() if math.isfinite(at)}, **more)


def properties(options: Mapping[str, Option], /, *names: str, **more: Any) -> Options:
    """Of those names, or of all."""
    return {name: as_property(options[name], **more) for name in names or options}


def as_stored(value: Any) -> Any:
    """As a property would give it back."""
    if isinstance(value, tuple):
        return tuple(map(as_stored, value))
    return float(np.float32(value)) if isinstance(value, float) else value


def panel_settings(context: Context) -> Any:
    return getattr(context.scene, "smooth_segment")  # noqa: B009


def panel_values(context: Context, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(panel_settings(context), name) for name in names}


def job_settings(values: Any, *stages: str) -> JobSettings:
    """`values` is an operator or the panel's settings."""
    named = {name: getattr(values, name) for name in OPTIONS if hasattr(values, name)}
    selected = (
        armatures.selected_bones(armatures.active_armature()) if named.get("selected_only") else ()
    )
    return settings_from(named, stages, selected)


def with_options(*groups: Options) -> Any:
    """A class decorator that declares the properties, as annotations would."""

    def declare(cls: type) -> type:
        merged = {name: option for group in groups for name, option in group.items()}
        cls.__annotations__ = {**cls.__annotations__, **merged}
        return cls

    return declare
