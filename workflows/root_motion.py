"""What Move Travel needs beyond its keys: a root bone, and layers that still do what they did."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..algorithms.body import ground_plane
from ..algorithms.body.rooting import has_root
from ..algorithms.motion.model import Motion
from ..algorithms.numerics.arrays import Array, length
from ..scene import actions, combining, layers, records, roots, seals, takes, writing
from ..scene.rig import Channel
from ..scene.schema import Entry
from ..scene.takes import Take
from .drafts import Draft
from .steps.move_travel import STEP

if TYPE_CHECKING:
    from .recipes import Start

SAME_PLACE = 1e-4  # sizes


def _moves(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.enabled and entry.step == STEP.name]


def prepared(start: Start, entries: Sequence[Entry]) -> Start:
    """With a root bone if these steps need one. The armature gets it when the result is written."""
    take = start.draft.take
    if all(STEP.completed(each.settings)["to"] != "ROOT" for each in _moves(entries)):
        return start
    if has_root(take.anatomy):
        return start
    notes = (*start.draft.notes, "a root bone is added")
    return replace(start, draft=replace(start.draft, take=roots.rooted(take), notes=notes))


def shown_before(start: Start, draft: Draft) -> Motion | None:
    """What the layers have lain on so far, if the travel may now have another carrier."""
    take, shown = start.draft.take, start.shown
    if take.rig is not take.rig.keyed or not layers.listed(take.armature):
        return None
    if not start.replaced:
        return take.motion if _moves(draft.entries[len(start.draft.entries) :]) else None
    recipe = records.RECIPE.get(shown)
    if _moves(recipe.entries if recipe else ()) == _moves(draft.entries):
        return None
    return takes.read_take(take.armature, shown, take.rig).motion


def carry_layers(before: Motion, take: Take) -> tuple[str, ...]:
    """A layer's keys on the hips count from the bone above, which has turned. Gives the warnings.

    Such a layer is copied with a key on every frame, and the animator's own action stays.
    """
    hips, warnings = take.anatomy.hips, []
    bones = [hips, *ground_plane.side_branches(take.rig.skeleton, hips)]
    if len(before) != len(take.motion) or _differ(before, take.motion, take, bones):
        return ()
    for name in [layer.name for layer in layers.listed(take.armature)]:
        layer = next(each for each in layers.listed(take.armature) if each.name == name)
        own = layer.slots[0]
        offsets = layers.values_at(own, take.timing.frames())
        wanted, result = (_layered(motion, take, offsets) for motion in (before, take.motion))
        if not _differ(wanted, result, take, bones):
            continue
        if not layer.is_plain():
            warnings.append(f'The layer "{name}" now turns with the travel: check the hips.')
            continue
        for bone in bones:
            poses = ground_plane.chain_poses(wanted, bone)
            result = ground_plane.posed(result, bone, poses.heads[:, -1], poses.axes[:, -1])
        copy = writing.copy_of(own, name)
        layers.write(copy, take.timing.frames(), _changed_offsets(result, take, offsets, bones))
        records.LAYER_NAME.set(copy, name)
        layers.replace_action(layer, copy)
        seals.discard([own])
        actions.rename(copy.action, f"{name} carried")
        seals.seal(copy)
    return tuple(warnings)


def _differ(one: Motion, other: Motion, take: Take, bones: list[int]) -> bool:
    for bone in bones:
        a, b = (ground_plane.chain_poses(motion, bone) for motion in (one, other))
        axes = np.abs(a.axes[:, -1] - b.axes[:, -1]).max() / np.abs(a.axes[:, -1]).max()
        if max(length(a.heads - b.heads)[:, -1].max() / take.anatomy.size, axes) > SAME_PLACE:
            return True
    return False


def _below(motion: Motion, take: Take, channel: Channel) -> Array:
    keyed = take.curves.get(channel)
    return take.rig.to_values(motion, channel, None if keyed is None else keyed[0])


def _layered(motion: Motion, take: Take, offsets: layers.Values) -> Motion:
    curves = {channel: _below(motion, take, channel) for channel in take.rig.channels()}
    for channel, values in curves.items():
        if (path := take.rig.path(channel)) in offsets:
            curves[channel] = combining.combined(path, values, offsets[path])
    return take.rig.to_motion(curves, motion.rate)


def _changed_offsets(
    wanted: Motion, take: Take, offsets: layers.Values, bones: list[int]
) -> layers.Values:
    changed = {}
    for channel in ((bone, kind) for bone in bones for kind in ("translation", "rotation")):
        path, below = take.rig.path(channel), _below(take.motion, take, channel)
        offset = combining.difference(path, take.rig.to_values(wanted, channel, below[0]), below)
        if not np.allclose(offset, offsets.get(path, combining.at_rest(path)), atol=1e-5):
            changed[path] = offset
    return changed
