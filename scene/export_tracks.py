"""Laying out clips so that Blender's exporters write each as one take, of all that moves in it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import NlaTrack

from ..algorithms.numerics.arrays import Array
from . import keys
from .slots import Slot
from .temporaries import Temporaries

REST_FRAME = 0


@dataclass(frozen=True, eq=False)
class Animation:
    """Of an object or of shape keys. Every clip has the same channels, or it would inherit some."""

    owner: Any
    clips: Sequence[Mapping[str, Array]]  # values (frames, components), by data path


def for_gltf(
    made: Temporaries, animations: Sequence[Animation], names: Sequence[str], step: float
) -> None:
    """The exporter joins the tracks that have one name. `step` is the frames between samples."""
    for animation in animations:
        for name, channels in zip(names, animation.clips, strict=True):
            slot = _action(made, animation.owner, channels, step, name)
            track = _new_track(animation.owner, name)
            _add_strip(track, slot, name, 0)


def for_fbx(made: Temporaries, animations: Sequence[Animation], names: Sequence[str]) -> None:
    """The exporter makes a take of each strip, and silences all other objects' strips meanwhile.

    It passes over muted tracks, though, and a muted track that is solo still plays. So each owner
    plays its rest and then all clips on such a track, and a silent track marks out the takes.
    """
    lead = animations[0]
    counts = [len(next(iter(channels.values()))) for channels in lead.clips]
    starts = (REST_FRAME + 3 + np.cumsum([0, *(count + 1 for count in counts[:-1])])).tolist()
    takes = _new_track(lead.owner, "Takes")
    for animation in animations:
        owner, track = animation.owner, _new_track(animation.owner, "Playing")
        rest = {path: np.tile(owner.path_resolve(path), (2, 1)) for path in animation.clips[0]}
        _add_strip(track, _action(made, owner, rest, 1, "Rest"), "Rest", REST_FRAME)
        for name, start, channels in zip(names, starts, animation.clips, strict=True):
            slot = _action(made, owner, channels, 1, name)
            if animation is lead:
                _add_strip(takes, slot, name, start)
            _add_strip(track, slot, f"Playing {start}", start)
        track.is_solo = track.mute = True


def _action(
    made: Temporaries, owner: Any, channels: Mapping[str, Array], step: float, name: str
) -> Slot:
    slot = Slot.new(name, owner)
    made.add(slot.action, name)
    for path, values in channels.items():
        is_moving = path.endswith(("quaternion", "value")) or np.ptp(values, axis=0).any()
        rows = slice(None) if is_moving else [0, -1]
        for index, column in enumerate(values.T):
            frames = step * np.arange(len(column))
            keys.write_keys(slot.curve(path, index, ""), frames[rows], column[rows])
    return slot


def _new_track(owner: Any, name: str) -> NlaTrack:
    track = owner.animation_data_create().nla_tracks.new()
    track.name = name
    return track


def _add_strip(track: NlaTrack, slot: Slot, name: str, start: int) -> None:
    strip = track.strips.new(name, start, slot.action)
    slot.assign(strip)
    strip.name, strip.extrapolation = name, "NOTHING"
