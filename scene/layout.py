"""Our NLA tracks: strips that alternate between two tracks, and transitions on a third."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from bpy.types import NlaStrip, NlaTrack, Object

from . import mixes
from .slots import Slot

LOWER, UPPER, TRANSITIONS = TRACKS = (
    "Smooth & Segment A",
    "Smooth & Segment B",
    "Smooth & Segment Transitions",
)
# Ends on this grid add up exactly in single precision. Off it, a strip's last frame can wrap
# round to its first.
TICKS_PER_FRAME = 64


@dataclass(frozen=True)
class Strip:
    """The frames of an action from `first` to `last`, played at those same frames."""

    name: str
    slot: Slot
    first: float
    last: float


def our_tracks(armature: Object) -> list[NlaTrack]:
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    return [track for track in tracks if track.name in TRACKS]


def clip_strips(armature: Object) -> list[NlaStrip]:
    """The strips of the two alternating tracks, in the order of time."""
    tracks = [track for track in our_tracks(armature) if track.name != TRANSITIONS]
    return sorted((s for track in tracks for s in track.strips), key=lambda s: s.frame_start)


def is_playing(armature: Object) -> bool:
    return any(track.strips and not track.mute for track in our_tracks(armature))


def cut_from(armature: Object) -> Slot | None:
    """The take, where our tracks hold one action and every strip is at that action's own time."""
    strips = clip_strips(armature)
    if not strips or len(our_tracks(armature)) > 2:
        return None
    in_place = all(
        strip.action
        and strip.action == strips[0].action
        and not (strip.mute or strip.use_reverse)
        and abs(strip.frame_start - strip.action_frame_start) < 0.01
        and abs(strip.frame_end - strip.action_frame_end) < 0.01
        for strip in strips
    )
    unbroken = all(a.frame_end >= b.frame_start - 0.01 for a, b in pairwise(strips))
    return Slot.of(strips[0], armature) if in_place and unbroken else None


def mute(armature: Object) -> None:
    for track in our_tracks(armature):
        track.mute = True


def keep_aside(armature: Object) -> None:
    """Hands our tracks to the animator, muted, so that a new layout does not replace them."""
    for track in our_tracks(armature):
        track.mute = True
        track.name += " (earlier)"


def lay_out(armature: Object, clips: Sequence[Strip], transitions: Sequence[Strip] = ()) -> None:
    """Replaces our tracks. Where two clips overlap, they crossfade."""
    data = armature.animation_data_create()
    data.use_nla = True
    # Just under the layers, also where the take beneath them has been muted to make room.
    added = list(
        takewhile(mixes.is_additive, reversed([*filter(mixes.has_clips, data.nla_tracks)]))
    )
    below = (
        next(reversed(data.nla_tracks[: data.nla_tracks[:].index(added[-1])]), None)
        if added
        else None
    )
    for track in data.nla_tracks:
        if track.is_solo:
            track.is_solo = False

    tracks = _empty_tracks(armature, 3 if transitions else min(len(clips), 2), below)
    strips = [_new_strip(tracks[index % 2], clip) for index, clip in enumerate(clips)]
    # Only the upper strip fades: fading both sags towards the rest pose.
    for index, (earlier, later) in enumerate(pairwise(strips)):
        overlap = max(earlier.frame_end - later.frame_start, 0)
        if index % 2:
            earlier.blend_out = overlap
        else:
            later.blend_in = overlap
    for strip in [*strips[::2], strips[-1]]:
        strip.extrapolation = "HOLD_FORWARD"
    strips[0].extrapolation = "HOLD"
    for transition in transitions:
        _new_strip(tracks[-1], transition)


def _empty_tracks(armature: Object, count: int, below: NlaTrack | None) -> list[NlaTrack]:
    """They take the place of the old ones, so that the animator's layers above stay above."""
    stack, old = armature.animation_data.nla_tracks, our_tracks(armature)
    tracks: list[NlaTrack] = []
    for _ in range(count):
        tracks.append(stack.new(prev=(tracks or old or [below])[-1]))
    for track in old:
        stack.remove(track)
    for track, name in zip(tracks, TRACKS, strict=False):
        track.name = name
    return tracks


def _new_strip(track: NlaTrack, plan: Strip) -> NlaStrip:
    first, last = (
        round(end * TICKS_PER_FRAME) / TICKS_PER_FRAME for end in (plan.first, plan.last)
    )
    # A strip starts as long as its whole action, so it is made in free space and moved back.
    free = math.ceil(max([first, *(strip.frame_end for strip in track.strips[-1:])])) + 1
    strip = track.strips.new(plan.name, free, plan.slot.action)
    plan.slot.assign(strip)
    strip.name = plan.name
    strip.use_sync_length = False
    strip.extrapolation = "NOTHING"
    strip.action_frame_end = max(last, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end = first, last
    strip.frame_start_ui = first
    return strip
