"""The file's actions, by name, and keeping a failed tool from leaving one behind."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Action

from ..algorithms.motion.errors import UserError


def every() -> list[Action]:
    return list(bpy.data.actions)


def named(name: str) -> Action:
    action: Action | None = bpy.data.actions.get(name)
    if not action:
        raise UserError(f'There is no action named "{name}": choose another clip')
    return action


def rename(action: Action, name: str) -> None:
    action.name = name


def mark_as_asset(action: Action, description: str) -> None:
    action.asset_mark()
    action.asset_data.description = description


@contextmanager
def all_or_none() -> Iterator[None]:
    """Removes the actions that were made inside, if that fails."""
    before = {action.session_uid for action in bpy.data.actions}
    try:
        yield
    except BaseException:
        bpy.data.batch_remove([each for each in every() if each.session_uid not in before])
        raise
