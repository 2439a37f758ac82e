"""Which of an armature's tracks and actions play, and which of those are layers.

Layers are the additive tracks at the top of the NLA, and an additive active action, provided
that something else plays beneath them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from bpy.types import NlaStrip, NlaTrack, Object

from .slots import Slot

ROOT_AT_REST = "Root at rest"  # a track that plays nothing; `roots` says what it is for


@dataclass(frozen=True)
class Mix:
    """Some of what plays, from the bottom up."""

    armature: Object
    tracks: list[NlaTrack]
    has_action: bool

    @classmethod
    def of(cls, armature: Object, layers: bool = True, but: NlaTrack | None = None) -> "Mix":
        data = armature.animation_data
        left_out = [but, *([] if layers else layer_tracks(armature))]
        tracks = [track for track in playing_tracks(armature) if track not in left_out]
        return cls(
            armature, tracks, bool(data and data.action and (layers or not is_keying(armature)))
        )

    def slots(self) -> list[Slot]:
        holders: list[Any] = [self.armature.animation_data] if self.has_action else []
        holders += [strip for track in self.tracks for strip in clips(track.strips)]
        return list(dict.fromkeys(Slot.of(holder, self.armature) for holder in holders))

    @contextmanager
    def alone(self) -> Iterator[None]:
        data = self.armature.animation_data
        others = [track for track in playing_tracks(self.armature) if track not in self.tracks]
        influence = data.action_influence
        try:
            for track in others:
                track.mute = True
            data.action_influence = influence * self.has_action
            yield
        finally:
            data.action_influence = influence
            for track in others:
                track.mute = False


def playing_tracks(armature: Object) -> list[NlaTrack]:
    data = armature.animation_data
    if not data or not data.use_nla:
        return []
    tracks = [track for track in data.nla_tracks if track.is_solo]
    tracks = tracks or [track for track in data.nla_tracks if not track.mute]
    return [track for track in tracks if has_clips(track)]


def has_clips(track: NlaTrack) -> bool:
    return bool(track.strips) and not (track.name == ROOT_AT_REST and track.strips[0].mute)


def clips(strips: Any) -> Iterator[NlaStrip]:
    for strip in strips:
        if strip.action:
            yield strip
        yield from clips(strip.strips)


def is_additive(track: NlaTrack) -> bool:
    return bool(track.strips) and all(s.action and s.blend_type != "REPLACE" for s in track.strips)


def top_of_the_take(armature: Object) -> NlaTrack | None:
    """The highest track that is no layer, and is not muted."""
    data = armature.animation_data
    tracks = reversed(data.nla_tracks) if data and data.use_nla else ()
    return next((t for t in tracks if has_clips(t) and not (t.mute or is_additive(t))), None)


def layer_tracks(armature: Object) -> list[NlaTrack]:
    """From the bottom up, muted ones too. An active action that is no layer may hide them."""
    if not (top := top_of_the_take(armature)):
        return []
    tracks = list(armature.animation_data.nla_tracks)
    return [track for track in tracks[tracks.index(top) :] if is_additive(track)]


def is_keying(armature: Object) -> bool:
    """Whether the active action, which takes the next keys, is a layer."""
    data = armature.animation_data
    is_added = data and data.action and data.action_blend_type != "REPLACE"
    return bool(is_added and top_of_the_take(armature))


def is_covered(armature: Object) -> bool:
    """Whether the active action is a take, which hides the NLA."""
    data = armature.animation_data
    return bool(data and data.action) and not is_keying(armature)
