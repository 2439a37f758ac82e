"""The stack's controls. They store nothing: each shows the recipe, and asks for a change of it."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, IntProperty
from bpy.types import PropertyGroup

from ..algorithms.motion.errors import UserError
from ..scene import armatures, caches, records
from ..workflows import recipes
from ..workflows.options import Option
from ..workflows.steps import STEPS
from .options import as_property, with_options
from .running import is_busy, redraw

if TYPE_CHECKING:
    from ..scene.schema import Entry

SETTLING = 0.3  # seconds for which a slider must rest
ENABLED = Option("Enabled", "Whether this step runs", True)

# By a step's place and a setting's name: those that wait, and those of the run under way.
_wished: dict[tuple[int, str], Any] = caches.table(caches.Until.LOAD)
_asked: dict[tuple[int, str], Any] = caches.table(caches.Until.LOAD)


def _entry(index: int) -> "Entry | None":
    with suppress(UserError):
        slot = recipes.shown_result(armatures.active_armature())
        recipe = slot and records.RECIPE.get(slot)
        return recipe.entries[index] if recipe and index < len(recipe.entries) else None
    return None


def _control(name: str, option: Option) -> Any:
    choices = list(option.choices)  # Blender knows them by number

    def get(row: Any) -> Any:
        entry, key = _entry(row.index), (row.index, name)
        stored = {"enabled": entry.enabled, **entry.settings} if entry else {}
        value = _wished.get(key, _asked.get(key, stored.get(name, option.default)))
        return choices.index(value) if choices else value

    def put(row: Any, value: Any) -> None:
        _wished[row.index, name] = choices[value] if choices else value
        cancel()
        bpy.app.timers.register(run_wishes, first_interval=SETTLING)

    return as_property(option, get=get, set=put, options=set())


def run_wishes() -> float | None:
    if is_busy():
        return SETTLING
    _asked.clear()
    redraw()
    if not _wished:
        return None
    index = min(_wished)[0]
    _asked.update({key: _wished.pop(key) for key in list(_wished) if key[0] == index})
    values = {name: value for (_, name), value in _asked.items()}
    switch = {"enabled": values.pop("enabled")} if "enabled" in values else {}
    ops: Any = bpy.ops
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    # The panel shows why an operator refused.
    with suppress(RuntimeError), bpy.context.temp_override(window=window):
        settings = json.dumps(values, default=list)
        ops.smooth_segment.edit_step(
            "INVOKE_DEFAULT", True, index=index, settings=settings, **switch
        )
    return SETTLING


def cancel() -> None:
    if bpy.app.timers.is_registered(run_wishes):
        bpy.app.timers.unregister(run_wishes)


@with_options(
    {"enabled": _control("enabled", ENABLED)},
    *(
        {f"{step.name}_{name}": _control(name, option) for name, option in step.options.items()}
        for step in STEPS.values()
    ),
)
class StackRow(PropertyGroup):
    index: IntProperty()
    is_open: BoolProperty(name="Settings", description="Show all of this step's settings")
